from benchdb._record.replies import without_thinking

__all__ = ["without_thinking"]
