import sys

def count_moves(maze):
    """
    Counts the minimum number of moves required to reach the end (E) from the start (S).

    Args:
        maze (str): A string representing the maze, with S at one corner and E at another.

    Returns:
        int: The minimum number of moves required.
    """
    rows, cols = 0, 0
    for row in maze:
        if '#' in row:
            rows += 1
        elif '.' in row:
            cols += 1

    # Calculate the size of the grid
    if rows > cols:
        rows, cols = cols, rows

    # Initialize variables to keep track of visited cells and move counts
    visited = set()
    moves_to_end = 0
    for row in range(rows):
        for col in range(cols):
            if (row, col) == (0, 0):
                continue
            if (row, col) not in visited:
                # Recursive function to explore the grid from a given cell
                def dfs(r, c):
                    if r < 0 or c < 0 or r >= rows or c >= cols or maze[r][c] == '#':
                        return 1
                    if (r, c) in visited:
                        return 0
                    visited.add((r, c))
                    moves_to_end += 1
                    dfs(r - 1, c)
                    dfs(r + 1, c)
                    dfs(r, c - 1)
                    dfs(r, c + 1)
                dfs(row, col)

    return moves_to_end

if __name__ == "__main__":
    if len(sys.argv) != 2:
        print("Usage: python
