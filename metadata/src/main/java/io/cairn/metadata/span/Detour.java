package io.cairn.metadata.span;

import io.cairn.metadata.stored.Party;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.List;

/** Ends a try that needs something done first. Its transaction is dropped, and the work is tried again from the start. */
public abstract sealed class Detour extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Detour() {
        super(null, null, false, false);
    }

    /** Other shards must be asked. */
    public static final class Missing extends Detour {
        private static final long serialVersionUID = 1;

        final transient List<Want> wants;
        final transient List<Call> calls;

        Missing(List<Want> wants, List<Call> calls) {
            this.wants = wants;
            this.calls = calls;
        }

        Missing(Want want) {
            this(List.of(want), List.of());
        }

        public int highestShard() {
            return wants.stream().mapToInt(Want::shard).max().orElse(0);
        }
    }

    /** Shards must be asked something that they may need the work's locks for. */
    public static final class Consult extends Detour {
        private static final long serialVersionUID = 1;

        final transient List<Call> calls;

        Consult(List<Call> calls) {
            this.calls = calls;
        }

        public Consult(int shard, MetadataRequest request) {
            this(List.of(new Call(shard, request)));
        }
    }

    /** Another party has locked a row, or is changing a directory's shape. */
    public static final class Locked extends Detour {
        private static final long serialVersionUID = 1;

        private final long subject;
        final Party party;

        Locked(long subject, Party party) {
            this.subject = subject;
            this.party = party;
        }

        /** The number that is woken when that ends. */
        public long subject() {
            return subject;
        }
    }

    /** Other shards must first drop their copies of these directories. */
    public static final class Shared extends Detour {
        private static final long serialVersionUID = 1;

        final transient List<Long> directories;

        Shared(List<Long> directories) {
            this.directories = directories;
        }
    }

    /** The hand has changed, so what the try has read is of no use. */
    public static final class Again extends Detour {
        private static final long serialVersionUID = 1;

        Again() {}
    }
}
