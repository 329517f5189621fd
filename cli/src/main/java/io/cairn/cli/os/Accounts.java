package io.cairn.cli.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/** This machine's users or groups, from wherever its name service keeps them. For one thread at a time. */
public final class Accounts {
    /** Both struct passwd and struct group start with a name, a password and the number. */
    private static final long NUMBER_OFFSET = 2 * ADDRESS.byteSize();

    private final String findByNumber;
    private final String findByName;
    private final Map<Integer, String> names = new HashMap<>();

    private Accounts(String findByNumber, String findByName) {
        this.findByNumber = findByNumber;
        this.findByName = findByName;
    }

    public static Accounts users() {
        return new Accounts("getpwuid", "getpwnam");
    }

    public static Accounts groups() {
        return new Accounts("getgrgid", "getgrnam");
    }

    /** The account's name, or the number if it has none. */
    public String nameOf(int number) {
        return names.computeIfAbsent(number, _ -> {
            var entry = (MemorySegment)
                    Libc.call(Libc.function(findByNumber, FunctionDescriptor.of(ADDRESS, JAVA_INT)), number);
            return entry.address() == 0
                    ? Integer.toUnsignedString(number)
                    : Libc.stringAt(entry.reinterpret(ADDRESS.byteSize()).get(ADDRESS, 0));
        });
    }

    /** The number that a name stands for. A number stands for itself. */
    public OptionalInt numberOf(String name) {
        if (name.matches("[0-9]{1,10}") && Long.parseLong(name) < 0xFFFF_FFFFL) {
            return OptionalInt.of(Integer.parseUnsignedInt(name));
        }
        try (Arena arena = Arena.ofConfined()) {
            var entry = (MemorySegment) Libc.call(
                    Libc.function(findByName, FunctionDescriptor.of(ADDRESS, ADDRESS)), arena.allocateFrom(name));
            return entry.address() == 0
                    ? OptionalInt.empty()
                    : OptionalInt.of(
                            entry.reinterpret(NUMBER_OFFSET + Integer.BYTES).get(JAVA_INT, NUMBER_OFFSET));
        }
    }
}
