void main() {
  uint a = word(0), b = word(1), few = self() % 8 == 0 ? 0 : word(2) >> (word(3) & 31) << (word(4) & 15);
  int x = int(a), y = int(b);
  put(countTrailingZeros(few));
  put(absoluteDifference(a, b)); put(absoluteDifference(x, y));
  put(addSaturate(a, b)); put(addSaturate(x, y)); put(subtractSaturate(a, b)); put(subtractSaturate(x, y));
  put(average(a, b)); put(average(x, y)); put(averageRounded(a, b)); put(averageRounded(x, y));
  put(subtractSaturate(int64_t(wide(5)), int64_t(wide(7)))); put(averageRounded(wide(5), wide(7)));
}
