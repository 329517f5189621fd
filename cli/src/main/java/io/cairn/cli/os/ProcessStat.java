package io.cairn.cli.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A live process, from {@code /proc}. Java's own view counts zombies as alive, and dates processes by the wall clock.
 *
 * @param birth the boot and the clock tick in which it started
 */
public record ProcessStat(long pid, String birth, boolean frozen) {
    // Positions among the fields that follow the program's name; see proc_pid_stat(5).
    private static final int STATE = 0;
    private static final int THREADS = 17;
    private static final int START_TIME = 19;

    public static Optional<ProcessStat> of(long pid) throws IOException {
        String stat;
        try {
            stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
        } catch (IOException gone) {
            return Optional.empty();
        }
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        // Ports and locks are held until the last thread has ended.
        if ("ZX".contains(fields[STATE]) && Integer.parseInt(fields[THREADS]) <= 1) {
            return Optional.empty();
        }
        String boot =
                Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        return Optional.of(new ProcessStat(pid, boot + " " + fields[START_TIME], fields[STATE].equalsIgnoreCase("T")));
    }
}
