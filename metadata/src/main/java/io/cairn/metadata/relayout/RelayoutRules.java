package io.cairn.metadata.relayout;

import io.cairn.metadata.state.Inode;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import java.time.Duration;

/** What a file lacks of the layout that its policy wants. */
final class RelayoutRules {
    /** How long a file must be left alone to be coded. */
    static final Duration QUIET = Duration.parse(System.getProperty("cairn.erasure.quiet", "PT30S"));

    private RelayoutRules() {}

    static boolean follows(Inode file, Layout wanted) {
        Content content = file.content();
        int pool = poolFor(wanted, file.attributes().getSize());
        return content.getLayout().equals(wanted)
                && !hasDataToCode(file, wanted)
                && content.getSharedList().stream().allMatch(run -> run.getPool() == pool);
    }

    /** Whether its own generation is large enough to gain by the layout's code. */
    static boolean hasDataToCode(Inode file, Layout wanted) {
        if (wanted.getCode() == 0) {
            return false;
        }
        Content content = file.content();
        long bytes = Extent.bytesBefore(
                content.getLayout(),
                Generations.ownWritten(content),
                file.attributes().getSize());
        return Code.of(wanted.getCode()).suits(bytes);
    }

    /** Where so many frozen bytes belong. */
    static int poolFor(Layout wanted, long bytes) {
        return wanted.getCode() != 0 && Code.of(wanted.getCode()).suits(bytes) ? wanted.getCode() : wanted.getPool();
    }

    /** A wrong clock only has a file coded sooner or later. One that has been set back does not hold it up. */
    static boolean isQuiet(Inode file, long now) {
        return Math.abs(now - file.attributes().getCtime()) >= QUIET.toNanos();
    }
}
