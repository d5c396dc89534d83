"""pykafka's partitioner. Its module is run alone, which spares installing what the rest of the package needs."""

import runpy
import sys

if __name__ == "__main__":
    folder, _, count = sys.argv[1:]
    partitioner = runpy.run_path(f"{folder}/pykafka/partitioners.py")["hashing_partitioner"]
    for line in sys.stdin:
        print(partitioner(range(int(count)), bytes.fromhex(line)))
