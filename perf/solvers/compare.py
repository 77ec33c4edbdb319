"""Runs the solvers without and with the plugin in turns, and prints the speed-ups.

    compare.py <plain program> <Inlay program> <rounds> <unknowns> <timed runs> [solver]...

Each side gets its best round. The exit status is 1 if the iteration counts differ."""

import subprocess
import sys


def run_solvers(program: str, arguments: list[str]) -> dict[str, tuple[int, float]]:
    """Maps each solver to its iteration count and seconds."""
    output = subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    rows = (line.split() for line in output.stdout.splitlines()[1:])
    return {row[0]: (int(row[1]), float(row[-1])) for row in rows}


def main() -> None:
    if len(sys.argv) < 6:
        sys.exit(__doc__)
    programs, round_count, arguments = sys.argv[1:3], int(sys.argv[3]), sys.argv[4:]
    rounds = [[run_solvers(program, arguments) for program in programs] for _ in range(round_count)]
    print(f"{'solver':15} {'iterations':>11} {'plain_s':>10} {'inlay_s':>10} {'speed-up':>9}")
    have_equal_counts = True
    for name in rounds[0][0]:
        plain, inlay = (min((results[side][name] for results in rounds), key=lambda x: x[1])
                        for side in (0, 1))
        have_equal_counts &= plain[0] == inlay[0]
        print(f"{name:15} {plain[0]:5} {inlay[0]:5} {plain[1]:10.4f} {inlay[1]:10.4f}"
              f" {plain[1] / inlay[1]:9.2f}")
    sys.exit(None if have_equal_counts else "the iteration counts differ")


if __name__ == "__main__":
    main()
