/* A QEMU plugin that estimates the cycles of the harness's first run, on a Cortex-M4 or M0+ with its flash.
 * It sees each instruction and each memory access in order, and moves a clock. docs/boards.md has the rules. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The board ---- */

typedef struct {
  enum { M0PLUS, M4 } core;
  int waits;
  int row;                    /* bytes that one flash read delivers */
  int line;                   /* bytes of a cache line, whose rows are filled one at a time */
  int code_lines, data_lines; /* sizes of the two caches */
  bool keeps_prefetched;      /* a row that the prefetch had ready enters the code cache too */
} Board;

static const Board board = {$core, $waits, $row, $line, $codeLines, $dataLines, $keepsPrefetched};

/* ---- The clock, and what moved it ---- */

enum { ISSUE, ARITHMETIC, MEMORY, BRANCH, ALIGNMENT, FLASH_CODE, FLASH_DATA, CAUSES };
static const char *const cause_names[] = {"issue", "arithmetic", "memory", "branch", "alignment", "flash_code", "flash_data"};
static int64_t now, spent[CAUSES];

static int64_t later(int64_t a, int64_t b) { return a > b ? a : b; }
static void spend(int cause, int64_t cycles) { now += cycles, spent[cause] += cycles; }

/* ---- Flash: one port, a cache each for code and constants, and a prefetch of the next row of code ---- */

typedef struct { struct { uint32_t tag, rows; } lines[1024]; } Cache; /* the most recently used line first */
static Cache code_cache, data_cache;
static int64_t port_free, prefetch_done;
static uint32_t current_row = -1, prefetch_row = -1;

static bool in_flash(uint32_t address) { return address < 0x20000000; }
static uint32_t row_bit(uint32_t address) { return 1u << address % board.line / board.row; }

static int find(const Cache *cache, int size, uint32_t address) {
  int i = 0;
  while (i < size - 1 && cache->lines[i].tag != address / board.line) i++;
  return i; /* or the line to evict */
}
static bool holds(const Cache *cache, int size, uint32_t address) {
  int i = find(cache, size, address);
  return cache->lines[i].tag == address / board.line && cache->lines[i].rows & row_bit(address);
}
static void keep(Cache *cache, int size, uint32_t address) {
  int i = find(cache, size, address);
  uint32_t tag = address / board.line, rows = cache->lines[i].tag == tag ? cache->lines[i].rows : 0;
  memmove(cache->lines + 1, cache->lines, i * sizeof *cache->lines);
  cache->lines[0].tag = tag, cache->lines[0].rows = rows | row_bit(address);
}

/* These three take the cycle of a request and give that of its answer, which is the same if nothing waits. */
static int64_t read_flash(int64_t at) {
  port_free = later(at, port_free) + board.waits + 1;
  return port_free - 1;
}
static int64_t read_data(uint32_t address, int64_t at) {
  if (!board.waits || !in_flash(address)) return at;
  if (!holds(&data_cache, board.data_lines, address)) at = read_flash(at);
  keep(&data_cache, board.data_lines, address);
  return at;
}
static int64_t read_code(uint32_t address, int64_t at) {
  uint32_t row = address & -board.row, next = row + board.row;
  if (!board.waits || !in_flash(address) || row == current_row) return at;
  current_row = row;
  bool cached = holds(&code_cache, board.code_lines, row);
  int64_t answer = cached ? at : row == prefetch_row ? later(at, prefetch_done) : read_flash(at);
  if (cached || answer > at || board.keeps_prefetched) keep(&code_cache, board.code_lines, row);
  if (next != prefetch_row && !holds(&code_cache, board.code_lines, next))
    prefetch_row = next, prefetch_done = read_flash(answer);
  return answer;
}

/* ---- Thumb instructions, decoded as far as timing needs ---- */

typedef struct {
  uint32_t pc, size;
  enum { OTHER, IT, LOAD, STORE, MULTIPLE } kind;
  uint32_t address; /* registers that form the address, one bit each */
  uint32_t result;  /* core register written */
  uint32_t fp_reads, fp_result;
  bool indexed; /* the address has a register offset */
  int extra;    /* cycles of arithmetic beyond the first */
  int refill;   /* cycles lost if it branches */
  enum { ELSEWHERE, TIMED, RUN } function;
} Insn;

#define BITS(x, low, count) ((x) >> (low) & ((1u << (count)) - 1))
#define REG(x, low, count) (1u << BITS(x, low, count))
enum { SP = 1 << 13, PC = 1 << 15 };

static void transfer(Insn *i, bool load, uint32_t data, uint32_t base, uint32_t index) {
  i->kind = load ? LOAD : STORE, i->result = load ? data : 0, i->address = base | index, i->indexed = index;
  i->refill = 3;
}

static void decode16(Insn *i, uint32_t op) {
  uint32_t low = REG(op, 0, 3), high = REG(op, 8, 3), base = REG(op, 3, 3);
  bool load = BITS(op, 11, 1);
  if (op < 0x2000) i->result = low;                                      /* shift, add, subtract */
  else if (op < 0x4000) i->result = op >> 11 == 5 ? 0 : high;            /* with an 8-bit constant; CMP */
  else if (op < 0x4400) i->result = REG(op, 6, 4) & 0x0d00 ? 0 : low;    /* two registers; TST, CMP, CMN */
  else if (op < 0x4800) i->result = op & 0x100 ? 0 : low << (op & 0x80 ? 8 : 0), i->refill = 2; /* high registers, BX */
  else if (op < 0x5000) transfer(i, true, high, 0, 0);                   /* literal */
  else if (op < 0x6000) transfer(i, BITS(op, 9, 3) > 2, low, base, REG(op, 6, 3));
  else if (op < 0x9000) transfer(i, load, low, base, 0);
  else if (op < 0xa000) transfer(i, load, high, SP, 0);
  else if (op < 0xb000) i->result = high;                                /* ADR, ADD from SP */
  else if (op < 0xb100) i->result = SP;
  else if ((op & 0xf700) == 0xb200) i->result = low;                     /* extend, reverse */
  else if ((op & 0xf600) == 0xb400) i->kind = MULTIPLE, i->refill = 2;   /* PUSH, POP */
  else if (op >> 8 == 0xbf && op & 15) i->kind = IT;
  else if (op >> 12 == 0xc) i->kind = MULTIPLE, i->address = high;
}

static void decode_fpu(Insn *i, uint32_t op) {
  uint32_t d = 1u << (BITS(op, 12, 4) * 2 + BITS(op, 22, 1)), n = 1u << (BITS(op, 16, 4) * 2 + BITS(op, 7, 1));
  uint32_t m = 1u << (BITS(op, 0, 4) * 2 + BITS(op, 5, 1)), code = BITS(op, 20, 4) & 0xb, base = REG(op, 16, 4);
  if (BITS(op, 21, 7) == 0x62) i->extra = 1; /* VMOV of two registers */
  else if ((op & 0x0f200100) == 0x0d000000) transfer(i, BITS(op, 20, 1), 0, base, 0), i->fp_reads = d;
  else if (!BITS(op, 25, 1)) i->kind = MULTIPLE, i->address = base;
  else if (BITS(op, 4, 1)) i->fp_reads = n; /* VMOV, VMRS */
  else if (code == 0xb) {                   /* one operand: only VSQRT and VCVT are late */
    bool root = (op & 0xf00c0) == 0x100c0;
    i->fp_reads = m, i->fp_result = root || (op & 0x80040) == 0x80040 ? d : 0, i->extra = root ? 13 : 0;
  } else {
    i->fp_reads = n | m, i->fp_result = d;
    i->extra = code == 8 ? 13 : code == 2 || code == 3 ? 0 : 2; /* VDIV; VMUL and VADD; VMLA and VFMA */
  }
}

static void decode32(Insn *i, uint32_t op) {
  uint32_t base = REG(op, 16, 4);
  if ((op & 0xfff0ffe0) == 0xe8d0f000) transfer(i, true, 0, base, REG(op, 0, 4)), i->refill = 4; /* TBB, TBH */
  else if (op >> 25 == 0x74) i->kind = MULTIPLE, i->address = base, i->refill = 2;               /* LDM, LDRD and their stores */
  else if (op >> 25 == 0x7c)
    transfer(i, BITS(op, 20, 1), REG(op, 12, 4), base, op & 0x800fc0 || base == PC ? 0 : REG(op, 0, 4));
  else if (BITS(op, 26, 2) == 3) decode_fpu(i, op);
  else if ((op & 0xf8008000) != 0xf0008000) { /* all but the branches compute */
    i->result = REG(op, 8, 4) & ~PC;
    if ((op & 0xffd000f0) == 0xfb9000f0) i->extra = 6; /* a divide takes 2 to 12 cycles, by operands that are not visible */
  }
}

/* ---- The pipeline ---- */

typedef struct {
  const Insn *insn;
  int accesses; /* so far; none if its condition failed */
  bool flash;   /* where they went */
  bool stalled;
} Step;

static const Insn no_insn;
static Step current = {.insn = &no_insn}, previous;
static uint32_t next_word; /* the next that the core will fetch */

/* The M0+ has one bus, so it stops whenever its fetch of the next word waits. */
static void m0plus_fetch(const Insn *i, bool jumped) {
  if (jumped) spend(BRANCH, previous.insn->size == 4 ? 2 : 1), next_word = i->pc / 4;
  for (; next_word <= i->pc / 4 + 1; next_word++) spend(FLASH_CODE, read_code(next_word * 4, now) - now);
}

/* The M4 fetches a word a cycle into a queue, which can hide a wait behind slow instructions. */
static void m4_fetch(const Insn *i, bool jumped) {
  enum { STAGES = 3, AHEAD = 4 }; /* cycles from request to execution; words in the decoder and the queue */
  static int64_t bus_free, ready[8];
  static int straddling; /* instructions in a row that lie across two words */
  uint32_t first = i->pc / 4, last = (i->pc + i->size - 1) / 4;
  int64_t asked = now;
  if (jumped) {
    spend(BRANCH, previous.insn->refill);
    next_word = first, asked = bus_free = now - STAGES;
    spend(BRANCH, last - first);
  }
  for (; next_word <= first + AHEAD; next_word++) {
    int64_t answer = read_code(next_word * 4, later(asked, bus_free));
    bus_free = answer + 1, ready[next_word % 8] = answer + STAGES;
  }
  /* A full queue holds only two straddling instructions, so the third is late. A stall fills the queue again. */
  if (first == last) straddling = 0;
  else if (jumped) straddling = 3;
  else if (previous.stalled) straddling = 0;
  else if (++straddling == 3) spend(ALIGNMENT, 1);
  spend(FLASH_CODE, later(ready[last % 8] - now, 0));
}

static void execute(const Insn *i) {
  previous = current, current = (Step){.insn = i};
  const Insn *before = previous.insn;
  bool jumped = i->pc != before->pc + before->size, folded = i->kind == IT && before->size == 2 && !jumped;
  (board.core == M4 ? m4_fetch : m0plus_fetch)(i, jumped);
  spend(ISSUE, !folded);
  spend(ARITHMETIC, i->extra + !!(i->fp_reads & before->fp_result));
}

/* Cycles that an instruction's first access adds on the M4. Each further one adds 1, as every access does on the M0+. */
static int m4_first_access(void) {
  const Insn *i = current.insn, *before = previous.insn;
  bool dependent = i->address & before->result, buffered = i->kind == STORE && !i->indexed;
  if (!previous.accesses) return !buffered + dependent; /* an address is needed a cycle early */
  if (before->kind == LOAD && i->kind != MULTIPLE && !dependent && previous.flash == current.flash)
    return buffered ? -1 : 0; /* pipelined behind a load; a buffered store even hides that load's second cycle */
  if (before->kind == STORE && !before->indexed && i->kind == LOAD) return 2; /* the store must finish first */
  return !buffered;
}

static void access_memory(uint32_t address, uint32_t size, bool store) {
  int64_t start = now;
  current.flash = in_flash(address);
  spend(MEMORY, current.accesses++ == 0 && board.core == M4 ? m4_first_access() : 1);
  if (size == 8) spend(MEMORY, 1);
  else if (address % size) spend(MEMORY, size == 4 && address % 2 ? 2 : 1); /* split into aligned pieces */
  if (!store) {
    spend(FLASH_DATA, read_data(address, now - 1) - (now - 1));
    if (address % size) spend(FLASH_DATA, read_data(address + size - 1, now - 1) - (now - 1));
  }
  current.stalled |= now > start;
}

/* ---- QEMU's plugin interface, version 1 (QEMU 7.2) ---- */

struct qemu_plugin_tb;
struct qemu_plugin_insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *, void (*)(unsigned, uint32_t, uint64_t, void *),
                                      int flags, int rw, void *);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *, size_t);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *);
const char *qemu_plugin_insn_symbol(const struct qemu_plugin_insn *);
unsigned qemu_plugin_mem_size_shift(uint32_t info);
bool qemu_plugin_mem_is_store(uint32_t info);
int qemu_plugin_version = 1;

/* The clock runs from the first call of run() by the harness's timed() until it returns there. */
static enum { WAITING, RUNNING, FINISHED } state;
static uint32_t return_address;

static void on_insn(unsigned cpu, void *data) {
  const Insn *i = data, *call = current.insn;
  if (state == WAITING) {
    if (i->function == RUN && call->function == TIMED) state = RUNNING, return_address = call->pc + call->size;
    else current.insn = i;
  }
  if (state == RUNNING && i->pc == return_address) state = FINISHED;
  if (state == RUNNING) execute(i);
}

static void on_access(unsigned cpu, uint32_t info, uint64_t address, void *data) {
  if (state == RUNNING) access_memory(address, 1 << qemu_plugin_mem_size_shift(info), qemu_plugin_mem_is_store(info));
}

static void on_translate(uint64_t id, struct qemu_plugin_tb *block) {
  for (size_t k = 0; k < qemu_plugin_tb_n_insns(block); k++) {
    struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, k);
    const uint16_t *op = qemu_plugin_insn_data(insn);
    const char *symbol = qemu_plugin_insn_symbol(insn);
    Insn *i = malloc(sizeof *i);
    *i = (Insn){.pc = qemu_plugin_insn_vaddr(insn), .size = qemu_plugin_insn_size(insn), .refill = 1};
    if (symbol) i->function = !strcmp(symbol, "timed") ? TIMED : !strcmp(symbol, "run") ? RUN : ELSEWHERE;
    if (i->size == 2) decode16(i, op[0]);
    else decode32(i, (uint32_t)op[0] << 16 | op[1]);
    qemu_plugin_register_vcpu_insn_exec_cb(insn, on_insn, 0, i);
    qemu_plugin_register_vcpu_mem_cb(insn, on_access, 0, 3 /* reads and writes */, NULL);
  }
}

static void on_exit_qemu(uint64_t id, void *data) {
  if (state != FINISHED) {
    fputs("no estimate: run() did not return, or the image has no symbols\n", stderr);
    _Exit(1);
  }
  printf("cycles %lld\n", (long long)now);
  for (int c = 0; c < CAUSES; c++) printf("cycles_%s %lld\n", cause_names[c], (long long)spent[c]);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
  qemu_plugin_register_atexit_cb(id, on_exit_qemu, NULL);
  return 0;
}
