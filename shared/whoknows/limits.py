"""The stated limits. Each is well above what a real project brings."""

from typing import Final

MIB: Final = 1 << 20

CLASSES: Final = 1_000
ITEMS: Final = 5_000_000
LABELERS: Final = 200_000

NAME_LENGTH: Final = 200
ID_LENGTH: Final = 1_000
TEXT_LENGTH: Final = 200_000
FEATURES: Final = 10_000
META_BYTES: Final = 1 * MIB
NESTING: Final = 32

ITEMS_PER_CALL: Final = 20_000
BODY_BYTES: Final = 1 * MIB
ITEMS_BODY_BYTES: Final = 256 * MIB
FILE_BYTES: Final = 4_096 * MIB
