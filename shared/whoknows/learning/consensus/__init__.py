"""What the answers and the learner, taken together, say of each item and each labeler.

This is the whole model. Item i has features x, a true class y, and an apparent class z, which is
what it looks like to the crowd. A vote is an answer that names a class l. It comes from a channel
c, of which each labeler has two: its sure answers and its guesses.

    (1)  P(y | x)  =  (1 − ε) · softmax(β · lift(x) + log π)  +  ε / K           prior.py
    (2)  P(z | y)  =  S[y, z]                                                    bias.py
    (3)  E[z, l]   =  r_c t · M[z, l]  +  (1 − r_c t) · chance[l]                reliability.py
    (4)  P(l | z)  ~  Dirichlet(κ_c · E[z, ·]), for each channel                 labelers.py
    (5)  P(y, z | x, votes)  ∝  S[y, z] · [P(y | x) · Π P(l | z)] ^ (1 / D)      inference.py

1. `lift` comes from a classifier that has not seen the item, taught by people's votes and the
   classes' names (names.py). π holds the shares of the K classes. β says what the classifier is
   worth, and ε how often an item is unlike all that it was taught.
2. S holds the mistakes that the whole crowd shares. Only a trusted labeler's check shows them.
3. A vote is informed with the chance r_c t, and then names z but for the crowd's usual mix-ups M
   (Hovy et al. 2013). r_c is the channel's reliability, overall or in the item's region. t is the
   share of it that this kind of vote keeps, by its verdict and its stated confidence.
4. A channel's own confusion (Dawid and Skene 1979) stays near E unless its votes show otherwise,
   and its regions do not explain them.
5. What misleads one source misleads the next, so n of them are worth n / D, where
   D = 1 + ρ (n − 1) (Kish 1965).

ρ is a constant, and all else is learned from the votes. Whatever weighs a vote is worked out
without that vote, which makes the fit belief propagation (Liu, Peng and Ihler 2012). It runs until
the posteriors stand still.
"""

from whoknows.learning.consensus.inference import Consensus, fit_consensus

__all__ = ["Consensus", "fit_consensus"]
