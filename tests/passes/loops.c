void report(int);

int total(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return sum;
}

int twice_the_total(const int *values, int count) {
  return 2 * total(values, count);
}

/* Only the types say that the stores leave the factor alone. */
void scale(long *values, const short *factor, unsigned long count) {
  for (unsigned long i = 0; i < count; i++)
    values[i] += *factor;
}

void find(const char *text, char wanted) {
  int found = 0;
  for (; *text; text++) {
    if (*text == wanted) {
      found = 1;
      break;
    }
  }
  if (found)
    report(1);
  else
    report(wanted);
}

void mark(int *state, short *flags, long count) {
  for (long i = 0; i < count; i++) {
    flags[i] = 0;
    report(*state);
    flags[i] = 1;
    *state = flags[i + 1];
    flags[i] = 2;
  }
}

void four(int start) {
  for (int i = 0; i < 4; i++)
    report(start ^ i);
}
