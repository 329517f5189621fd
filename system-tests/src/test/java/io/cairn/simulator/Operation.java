package io.cairn.simulator;

import java.util.Arrays;
import java.util.List;

/** What a client asks of one object. Objects are counted in cells of 1 KiB, and a write fills cells with its mark. */
sealed interface Operation {
    int CELL = 1024;
    int CELLS = 12;

    /** For appends. With the overflow of a longest record, an object stays within {@link #CELLS}. */
    int OBJECT_SIZE = 9;

    int LONGEST_RECORD = OBJECT_SIZE / 4;

    /** An object as it should be: a mark for each cell, 0 for a hole. */
    record State(boolean exists, long era, String cells) {
        static final State ABSENT = new State(false, 0, "");
    }

    /** The state after this operation, or null if it cannot have had its outcome in the state before. */
    State apply(State before);

    record Write(long era, int from, int count, char mark) implements Operation {
        @Override
        public State apply(State before) {
            if (before.era() > era) {
                return null;
            }
            int length = Math.max(before.cells().length(), count == 0 ? 0 : from + count);
            char[] cells = Arrays.copyOf(before.cells().toCharArray(), length);
            for (int i = 0; i < count; i++) {
                cells[from + i] = mark;
            }
            return new State(true, era, new String(cells));
        }

        @Override
        public String toString() {
            return "Write[era=%d, from=%d, count=%d, mark=%d]".formatted(era, from, count, (int) mark);
        }
    }

    /** A write to an object that has no bytes. It leaves any other alone. */
    record Carry(Write write) implements Operation {
        @Override
        public State apply(State before) {
            State written = write.apply(before);
            return written == null || before.cells().isEmpty() ? written : before;
        }
    }

    /** Each record is its mark, once for each of its cells. */
    record Append(long era, int leastOffset, List<String> records) implements Operation {
        @Override
        public State apply(State before) {
            if (before.era() > era) {
                return null;
            }
            int start = start(before);
            StringBuilder cells = new StringBuilder(before.cells());
            cells.setLength(start);
            records.forEach(record -> cells.append(cells.length() < OBJECT_SIZE ? record : ""));
            return cells.length() == start ? before : new State(true, era, cells.toString());
        }

        int start(State before) {
            return Math.max(leastOffset, before.cells().length());
        }

        @Override
        public String toString() {
            return "Append[era=%d, leastOffset=%d, records=%s]"
                    .formatted(
                            era,
                            leastOffset,
                            records.stream()
                                    .map(record -> record.chars().boxed().toList())
                                    .toList());
        }
    }

    /** An append, and the cells that its answer says it took. */
    record Appended(Append append, int start, int end) implements Operation {
        @Override
        public State apply(State before) {
            State after = append.apply(before);
            if (after == null || end != after.cells().length()) {
                return null;
            }
            return start == (after.equals(before) ? end : append.start(before)) ? after : null;
        }
    }

    record StaleWrite(long era) implements Operation {
        @Override
        public State apply(State before) {
            return before.era() > era ? before : null;
        }
    }

    record Cut(long era, int length) implements Operation {
        @Override
        public State apply(State before) {
            if (before.exists() && before.era() >= era) {
                return before;
            }
            return new State(
                    true,
                    era,
                    before.cells().substring(0, Math.min(length, before.cells().length())));
        }
    }

    record Delete() implements Operation {
        @Override
        public State apply(State before) {
            return State.ABSENT;
        }
    }

    /** A read of the cells from {@code from} up to {@code to}, which are at block borders, and what it showed. */
    record Read(int from, int to, boolean exists, int length, String seen) implements Operation {
        @Override
        public State apply(State before) {
            int actual = before.cells().length();
            boolean rightLength = (length < to || from == to) ? length == actual : actual >= to;
            String expected = before.cells().substring(Math.min(from, actual), Math.min(to, actual));
            return exists == before.exists() && rightLength && seen.equals(expected) ? before : null;
        }

        @Override
        public String toString() {
            return "Read[from=%d, to=%d, exists=%b, length=%d, seen=%s]"
                    .formatted(from, to, exists, length, seen.chars().boxed().toList());
        }
    }
}
