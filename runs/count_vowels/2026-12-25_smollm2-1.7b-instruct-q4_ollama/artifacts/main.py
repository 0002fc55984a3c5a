def count_vowels():
    """Counts the number of vowels (a, e, i, o, u) in a given string."""
    text = "measure twice and cut once"
    vowels = 0

    # Iterate over each character in the input string
    for char in text:
        if char.lower() in 'aeiou':
            vowels += 1

    return vowels

if __name__ == "__main__":
    print("The number of vowels is:", count_vowels())
