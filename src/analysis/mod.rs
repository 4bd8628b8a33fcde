//! Facts about real IR: dominators, known bits and the like.
