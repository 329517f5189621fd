package io.cairn.cli.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Linux knows of the running command. */
public final class ThisProcess {
    private static final Path SELF = Path.of("/proc/self");

    private ThisProcess() {}

    /** The last arguments, as {@link RawText}. In those that Java hands to main, bytes may have been replaced. */
    public static List<String> lastArguments(int count) throws IOException {
        List<String> all =
                List.of(Files.readString(SELF.resolve("cmdline"), ISO_8859_1).split("\0", -1));
        int end = all.size() - 1;
        return all.subList(end - count, end).stream()
                .map(argument -> RawText.decode(argument.getBytes(ISO_8859_1)))
                .toList();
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

    public static int gid() throws IOException {
        return (int) Files.getAttribute(SELF, "unix:gid");
    }
}
