import csv
from operator import itemgetter

def print_item_totals(filename):
    with open(filename) as file:
        reader = csv.reader(file)
        header = next(reader)
        total_column = [row[header.index('price')] for row in reader]

    sorted_items = sorted(zip(header, total_column), key=itemgetter)
    item_totals = {item[0]: sum(item[1]) for item in zip(*sorted_items)}

    with open("output.txt", "w") as output:
        for row in sorted_items:
            output.write(f"{row[0]} {row[1]}\n")

        total_column = [sum(item) for item in item_totals.values()]
        with open("output2.txt", "w") as output2:
            for i, total in enumerate(total_column):
                if i == 0:
                    output2.write(f"Total: {total}")
                else:
                    output2.write(f"\n{item_totals[row[0]]}: {total}")

print_item_totals("orders.csv")
