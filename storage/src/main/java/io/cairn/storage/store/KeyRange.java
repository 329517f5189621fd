package io.cairn.storage.store;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The keys from {@code from}, inclusive, up to {@code to}, exclusive.
 *
 * @param to null for a range with no end
 */
public record KeyRange(ByteString from, @Nullable ByteString to) {
    public static KeyRange withPrefix(ByteString prefix) {
        for (int last = prefix.size() - 1; last >= 0; last--) {
            if (prefix.byteAt(last) != (byte) 0xff) {
                byte[] end = prefix.substring(0, last + 1).toByteArray();
                end[last]++;
                return new KeyRange(prefix, ByteString.copyFrom(end));
            }
        }
        return new KeyRange(prefix, null);
    }

    /** The rest of this range, for the page that follows {@code key}. */
    public KeyRange after(ByteString key) {
        return new KeyRange(key.concat(ByteString.copyFrom(new byte[1])), to);
    }
}
