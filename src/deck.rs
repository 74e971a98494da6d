//! Dealing pulls to arms at random.
