package io.cairn.protocol.watch;

import io.cairn.protocol.wire.ClientProcess;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep;
import java.util.regex.Pattern;

/** The words for steps and clients that the logs, the command and the dashboard share. */
public final class Descriptions {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Descriptions() {}

    /** As in "alice (process 4242 on lab3)". */
    public static String of(ClientProcess client) {
        return client.getHost().isEmpty()
                ? client.getUser()
                : client.getUser() + " (process " + client.getPid() + " on " + plain(client.getHost()) + ")";
    }

    /** As in "set_lock of /queue by bob (...) has waited 4 s at node2 for a lock, held by alice (...)". */
    public static String of(SlowOperation slow) {
        TraceStep step = slow.getStep();
        String subject = subjectOf(slow);
        String client = clientOf(slow);
        return (step.getOperation().isEmpty() ? "Every request" : step.getOperation())
                + (subject.isEmpty() ? "" : " of " + subject)
                + (client.isEmpty() ? "" : " by " + client)
                + " has waited " + step.getNanos() / 1_000_000_000 + " s at " + step.getNode()
                + " for " + slow.getWaitsFor()
                + (slow.hasHolder() ? ", held by " + of(slow.getHolder()) : "")
                + (step.getId() == 0 ? "" : " (request " + TraceIds.format(step.getId()) + ")");
    }

    /** Who waits. Empty if that is not known. */
    public static String clientOf(SlowOperation slow) {
        return slow.hasClient() ? of(slow.getClient()) : slow.getStep().getUser();
    }

    /** The path, if that is known. */
    public static String subjectOf(SlowOperation slow) {
        return slow.getPath().isEmpty()
                ? subjectOf(slow.getStep())
                : plain(slow.getPath().toStringUtf8());
    }

    /** As in "inode 12" or "object 1f.0". Empty if the step has no subject. */
    public static String subjectOf(TraceStep step) {
        if (step.getSubject() == 0) {
            return "";
        }
        return step.getRole() == TraceStep.Role.SHARD
                ? "inode " + Long.toUnsignedString(step.getSubject())
                : "object " + Long.toHexString(step.getSubject()) + "." + step.getIndex();
    }

    /** Users' text must not be able to forge a line. */
    static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }
}
