package io.cairn.cli.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** What Linux knows of the running command. */
public final class ThisProcess {
    private static final Path SELF = Path.of("/proc/self");

    private ThisProcess() {}

    /** The last arguments, as {@link RawText}. In those that Java hands to main, bytes may have been replaced. */
    public static List<String> lastArguments(int count) throws IOException {
        List<String> all = commandLine();
        return all.subList(all.size() - count, all.size());
    }

    /** The words that start this program again, up to its arguments. */
    public static List<String> program() throws IOException {
        List<String> all = commandLine();
        String mainClass = System.getProperty("sun.java.command").split(" ", 2)[0];
        return all.subList(0, all.indexOf(mainClass) + 1);
    }

    /** Becomes another program, with the same pid, so that signals and service managers deal with that directly. */
    public static void replaceWith(List<String> command) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            // One more than the words, for the null that ends them.
            MemorySegment words = arena.allocate(ADDRESS, command.size() + 1L);
            for (int i = 0; i < command.size(); i++) {
                words.setAtIndex(ADDRESS, i, Libc.string(arena, RawText.encode(command.get(i))));
            }
            Libc.call(
                    Libc.function("execv", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS)),
                    words.getAtIndex(ADDRESS, 0),
                    words);
        }
        throw new IOException("cannot run " + command.getFirst());
    }

    public static boolean isTerminal(int descriptor) {
        try {
            String device =
                    Files.readSymbolicLink(SELF.resolve("fd/" + descriptor)).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException closed) {
            return false;
        }
    }

    public static int uid() throws IOException {
        return (int) Files.getAttribute(SELF, "unix:uid");
    }

    public static boolean owns(Path file) throws IOException {
        return (int) Files.getAttribute(file, "unix:uid") == uid();
    }

    public static int gid() throws IOException {
        return (int) Files.getAttribute(SELF, "unix:gid");
    }

    private static List<String> commandLine() throws IOException {
        String[] words = Files.readString(SELF.resolve("cmdline"), ISO_8859_1).split("\0", -1);
        return Arrays.stream(words, 0, words.length - 1)
                .map(word -> RawText.decode(word.getBytes(ISO_8859_1)))
                .toList();
    }
}
