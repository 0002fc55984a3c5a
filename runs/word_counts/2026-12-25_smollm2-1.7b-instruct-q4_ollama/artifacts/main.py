import re
from collections import Counter

def main():
    seen = set()
    for line in sys.stdin:
        words = re.findall(r'\b\w+\b', line)
        for word in words:
            if word not in seen:
                count = Counter[word]
                print(f"{word} {count}")
                seen.add(word)

if __name__ == "__main__":
    import sys
    main()
