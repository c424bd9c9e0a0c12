"""The stated limits. Each is well above what a real project brings."""

from typing import Final

MIB: Final = 1 << 20

CLASSES: Final = 1_000
MULTI_CLASSES: Final = 256  # Every plan stores a chance for each of them and each item.
QUESTIONS: Final = 50
FIELDS: Final = 50
SCALE_END: Final = 10_000  # A rating's code then fits two bytes.
ITEMS: Final = 5_000_000
LABELERS: Final = 200_000
MODELS: Final = 32  # Each takes 6 bytes an item, and every plan weighs all that it says.

NAME_LENGTH: Final = 200
ID_LENGTH: Final = 1_000
TEXT_LENGTH: Final = 200_000
ANSWER_LENGTH: Final = 50_000  # Of a text or a comment.
FEATURES: Final = 10_000
META_BYTES: Final = 1 * MIB
NESTING: Final = 32

ITEMS_PER_CALL: Final = 20_000
BODY_BYTES: Final = 1 * MIB
ITEMS_BODY_BYTES: Final = 256 * MIB
FILE_BYTES: Final = 4_096 * MIB
BACKUP_BYTES: Final = 1_048_576 * MIB
HEADER_BYTES: Final = 64 << 10

ADDRESS_LENGTH: Final = 8_000
FEATURE_SIZE: Final = 1e38  # Features are held as float32, which ends at 3.4e38.
COLUMNS: Final = 20_000
LINE_LENGTH: Final = 16 * MIB
IMAGE_BYTES: Final = 50 * MIB
IMAGE_PIXELS: Final = 64_000_000
UNPACKED_BYTES: Final = 16_384 * MIB
SMALL_UNPACKED_BYTES: Final = 16 * MIB  # Any file may expand to this.
# Tables shrink about tenfold and a bomb a thousandfold. A backup's gzip level stops at 229.
EXPANSION: Final = 250

DESCRIPTION_LENGTH: Final = 2_000
HELD: Final = 200  # Leasing this many takes one script about 10 ms.
# A slip is noticed within a few items. The hour lets a page that was offline send its undo.
UNDO_DEPTH: Final = 10
UNDO_SECONDS: Final = 3_600
PRACTICE: Final = 20
CHECK: Final = 100_000

# The scripts use `#!lua` flags and BITPOS on bit ranges, which came with Redis 7.
OLDEST_REDIS = 7

WEBHOOKS: Final = 10
QUALIFICATION: Final = 50  # One script marks them all.
# Guesses are not throttled. This many random letters and digits hold 95 bits.
ADMIN_TOKEN_LENGTH: Final = 16
