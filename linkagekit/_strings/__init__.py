"""String measures in bulk, phonetic codes and name lists."""
