package io.cairn.consensus.leader;

import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The state that a member has applied, as bytes. Keys are ordered as unsigned, and start with their table's id. */
public interface Store {
    byte @Nullable [] get(byte[] key);

    /** Shows the visitor each key and value from {@code from} to just before {@code to}, until it returns false. */
    void scan(byte[] from, byte @Nullable [] to, BiPredicate<byte[], byte[]> visitor);
}
