"""The consensus of any kind whose beliefs are scores that add up, as a multi's and a rating's do.

    scores(item)  =  a  +  b ⊙ f(x)  +  Σ evidence(vote) / D

f is a ridge regression that has not seen the item, and that only people's votes have taught. a and
b ≥ 0 are those that foretell the votes best, so a useless learner is switched off. A vote is
informed with the chance r·t of equation 3, and is then drawn as the kind's `Crowd` says. Each vote
is weighed against what is believed of its item without it.
"""

from whoknows.learning.kinds.loglinear.crowd import BLIND, Hearing, Prior
from whoknows.learning.kinds.loglinear.fitted import LogLinearFit
from whoknows.learning.kinds.loglinear.inference import fit

__all__ = ["BLIND", "Hearing", "LogLinearFit", "Prior", "fit"]
