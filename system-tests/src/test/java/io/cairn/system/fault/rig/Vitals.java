package io.cairn.system.fault.rig;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What a JVM holds at one moment.
 *
 * @param heapBytes those that a full collection leaves
 * @param residentBytes those that are no file's
 * @param classes the heap's objects by class, as a table
 */
public record Vitals(long heapBytes, long residentBytes, long threads, long descriptors, String classes) {
    private static final Path JCMD = Path.of(System.getProperty("java.home"), "bin", "jcmd");

    public static Vitals of(long pid) {
        // A JVM stands still while it writes the table, so it cannot read its own. The shell gathers it first.
        String gather =
                "table=$(\"$0\" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC $1 GC.class_histogram); echo \"$table\"";
        String classes = Kernel.run("sh", "-ec", gather, JCMD, pid);
        String status = Kernel.run("cat", "/proc/" + pid + "/status");
        return new Vitals(
                numberAfter("Total +\\d+", classes),
                numberAfter("RssAnon:", status) << 10,
                numberAfter("Threads:", status),
                new File("/proc/" + pid + "/fd").list().length,
                classes);
    }

    private static long numberAfter(String label, String text) {
        MatchResult line = Pattern.compile("(?m)^" + label + "\\s+(\\d+)")
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.group(1));
    }
}
