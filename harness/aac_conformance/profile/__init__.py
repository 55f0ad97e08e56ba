"""What the drafts say. Nothing here reads users' files or talks to a process."""

BASE_DRAFT = "draft-mih-scitt-agent-action-capsule-05"
