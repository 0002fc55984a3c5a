def solve_queens(n):
    def is_valid(row, col):
        for i in range(row):
            if board[i] == n or \
               (abs(board[i] - row) == abs(i - col)) or \
               (i + col == row + 1 and i + row == col + 1):
                return False
        return True

    def backtrack(n, row):
        if row == n:
            result.append(board[:])
            return
        for col in range(n):
            if is_valid(row, col):
                board[row] = col
                backtrack(n, row + 1)
                board[row] = -1

    n = 7
    result = []
    backtrack(n, 0)
    print("Number of ways:", len(result))

solve_queens(7)
