"""From records to tasks: each span is reduced in a worker, and whole tasks are then put together."""
