"""A fitted pipeline: what the linker and the entity index both need of it."""
