"""Part of every unit's digest, so a new release reads its sources again."""

VERSION = "0.3.0"
