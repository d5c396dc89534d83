"""How often `keyroute analyze` is right, undecided and confidently wrong, over seeded topics whose truth is known.

tests/cli/known_topics.py makes the topics and judges the reports. Give --baseline another build of the command, such as
an earlier release, to see it beside this one on the same topics.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.cli.known_topics import RIGHT, STORIES, UNDECIDED, WRONG, judge, make_topic

KEYROUTE = os.environ.get("KEYROUTE_BIN", "build/dist/bin/keyroute")
GRADES = (RIGHT, UNDECIDED, WRONG)
MOST_WRONG_IN_1000 = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--baseline", metavar="PROGRAM")
    options = parser.parse_args()
    programs = [KEYROUTE, *filter(None, [options.baseline])]
    grades: Counter[tuple[str, str, str]] = Counter()
    for seed in range(options.first_seed, options.first_seed + options.topics):
        topic = make_topic(seed)
        for program in programs:
            done = subprocess.run(
                [program, "analyze", "-", "--json"], input=topic.dump(), capture_output=True, check=True
            )
            grade, claims = judge(topic, json.loads(done.stdout))
            grades.update([(program, topic.story, grade), (program, "all", grade)])
            if claims and program == KEYROUTE:
                print(f"Seed {seed} ({topic.story}): {', '.join(claims)}")
    print(f"{'':12}" + "".join(f"{grade:>11}" for _ in programs for grade in GRADES))
    for story in (*STORIES, "all"):
        print(
            f"{story:12}" + "".join(f"{grades[program, story, grade]:11}" for program in programs for grade in GRADES)
        )
    if grades[KEYROUTE, "all", WRONG] * 1000 > MOST_WRONG_IN_1000 * options.topics:
        raise SystemExit(f"more than {MOST_WRONG_IN_1000} verdicts in 1,000 are confidently wrong")


if __name__ == "__main__":
    main()
