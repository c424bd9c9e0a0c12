"""Speed and scale, each figure beside a peer's, an earlier commit's or a smaller size's.

Services are driven through `whoknows serve` and REST alone, so one code measures every commit.
Run it on an idle machine.
"""
