import sys

def levenshtein_distance(s1, s2):
    """Calculate the Levenshtein distance between two strings."""
    if len(s1) < len(s2):
        return levenshtein_distance(s2, s1)

    if len(s2) == 0:
        return len(s1)

    distances = [[0] * (len(s2) + 1) for _ in range(len(s1) + 1)]

    for i in range(len(s1) + 1):
        distances[i][0] = i
    for j in range(len(s2) + 1):
        distances[0][j] = j

    for col_idx in range(1, len(s1) + 1):
        row_idx = col_idx - 1
        distances[col_idx][0] = col_idx
        for substitution_cost in range(1, min(len(s1), len(s2)) + 1):
            insertion_cost = substitution_cost + distances[row_idx][col_idx - substitution_cost]
            deletion_cost = substitution_cost + distances[row_idx - substitution_cost][col_idx]
            distances[col_idx][0] = min(insertion_cost, deletion_cost)
        row_idx -= 1

    return distances[-1][-1]

def main():
    s1 = "intention"
    s2 = "execution"
    distance = levenshtein_distance(s1, s2)
    print("The Levenshtein distance between '{}' and '{}' is: {}".format(s1, s2, distance))

if __name__ == "__main
