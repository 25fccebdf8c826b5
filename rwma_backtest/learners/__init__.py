"""Rules for learning from experts, a file each, with their bounds. Arrays only, no prices."""
