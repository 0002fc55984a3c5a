def run_length_encode(input_string):
    encoded = []
    count = 0

    for char in input_string:
        if not char or (count > 0 and char != input_string[count - 1]):
            encoded.append(char)
            encoded.append(count)
            count = 1
        else:
            count += 1

    # Append the last character
    encoded.append(char)
    encoded.append(count)

    return "".join(encoded).replace("2", "").replace("3", "")

if __name__ == "__main__":
    input_string = "wwwwbbbwccccc"
    expected_output = "w4b1c3"
    actual_output = run_length_encode(input_string)

    if actual_output == expected_output:
        print("Test passed:", actual_output)
    else:
        print("Test failed:", actual_output)
