layout(constant_id = 0) const uint chosen = 2;

uint classify(uint x) {
  uint r = 1;
  switch (x % 16) {
    case 0: r += 10;
    case 1: case 2: r *= 3;
    default: r += 7; if (x > 1000) break;
    case 3: r ^= 0x55; break;
    case 4: return 99;
    case 5: for (uint i = 0; i < x % 7; i++) { if (i == 4) return i; r += i; }
    case 6: r <<= 2; break;
    case 7: break;
    case 8: r = 8; break;
    case 9: r = 19; break;
    case 10: r = 110; break;
    case 11: r = 111; break;
    case 12: r = 112; break;
    case 13: r = 113; break;
    case 14: r = 114; break;
  }
  return r;
}

// More early exits than become else arms.
uint ladder(uint x) {
#define RUNG(n) if (x % 13 == n) return x + n; x = x * 3 + 1;
  RUNG(0) RUNG(1) RUNG(2) RUNG(3) RUNG(4) RUNG(5) RUNG(6) RUNG(7) RUNG(8) RUNG(9) RUNG(10)
  return x;
}

bool noisy(uint x) { put(x); return x % 3 == 0; }

void main() {
  put(classify(word(0))); put(classify(chosen)); put(classify(gl_WorkGroupID.x + 4)); put(ladder(word(1)));
  put(noisy(word(2)) && noisy(word(3)) || noisy(word(4)));

  // Uniform in the loop, and divergent after it.
  uint rounds = 0, x = 1, y = 2;
  do { rounds++; uint swap = x; x = y; y = swap; } while (rounds < word(5) % 6);
  put(rounds); put(x);

  for (uint i = 0; i < 6; i++) {
    switch (word(i) % 4) { case 0: continue; case 1: x += i; break; case 2: if (i > 3) { put(y); return; } }
    while (true) { y += x; if (y % 3 != 1 || x % 3 == 0) break; }
  }
  for (;;) { x++; if (chosen == 2) break; }
  switch (int64_t(wide(6) % 3) << 32 == 0 ? 0 : 1) { default: put(x + y); }
}
