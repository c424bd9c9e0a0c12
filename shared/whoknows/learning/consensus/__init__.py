"""What the answers and the learner, taken together, say of each item and each labeler."""

from whoknows.learning.consensus.fit import Consensus, fit_consensus

__all__ = ["Consensus", "fit_consensus"]
