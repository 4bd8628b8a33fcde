/* A stand-in for real code. */

unsigned grant(unsigned rights, unsigned wanted) {
  if ((rights & wanted) != wanted)
    rights |= wanted;
  return rights;
}

unsigned long mark(unsigned long seen, unsigned long group) {
  return (group & seen) == group ? seen : seen | group;
}

unsigned revoke(unsigned rights, unsigned unwanted) {
  return rights & ~unwanted;
}
