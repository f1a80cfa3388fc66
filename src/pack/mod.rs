//! Archives: a whole shader cache in one file, with random access and small patches.
