"""Build the tree of 34 mammals from the bytes of their mitochondrial genomes.

    python examples/mammals.py FOLDER

FOLDER holds one genome to a file, named for its species. Cilibrasi and Vitányi (2005) publish
theirs with CompLearn, in the repository rudi-cilibrasi/classic-complearn.
"""

import argparse
import sys
from pathlib import Path

import ncdialect as nd

CLADES = {
    "Primates": {
        "baboon",
        "chimpanzee",
        "gibbon",
        "gorilla",
        "human",
        "orangutan",
        "pigmyChimpanzee",
    },
    "Whales": {"blueWhale", "finWhale"},
    "Seals": {"graySeal", "harborSeal"},
}


def main(folder):
    genomes = {path.stem: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}
    matrix = nd.DistanceEngine("zstd").matrix(genomes)
    tree = nd.quartet_tree(matrix, outgroup="platypus" if "platypus" in genomes else None)
    print(tree)
    print(f"\nS(T) = {tree.score:.6f}")
    for name, species in CLADES.items():
        if species <= genomes.keys():
            print(f"{name}: {'one clade' if tree.is_clade(species) else 'split'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a folder with one genome to a file")
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    try:
        main(folder)
    except nd.NcdialectError as error:
        sys.exit(str(error))
