"""whoknows: crowd labeling that learns what each labeler knows."""
