package io.cairn.client;

import com.google.protobuf.ByteString;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Location;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path in Cairn. As on Linux, a name is any bytes but {@code /} and NUL; text is stored as UTF-8. Repeated
 * and trailing slashes are dropped, and a missing first one is added. {@code .} and {@code ..} are kept for the cluster
 * to resolve.
 */
public final class CairnPath {
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");

    public static final CairnPath ROOT = new CairnPath(SLASH);

    private final ByteString bytes;

    private CairnPath(ByteString bytes) {
        this.bytes = bytes;
    }

    public static CairnPath of(String path) {
        return ROOT.resolve(path);
    }

    public static CairnPath of(byte[] path) {
        return ROOT.resolve(path);
    }

    /** This path with one or more names added, whether or not they start with a slash. */
    public CairnPath resolve(String names) {
        return resolve(ByteString.copyFromUtf8(names));
    }

    public CairnPath resolve(byte[] names) {
        return resolve(ByteString.copyFrom(names));
    }

    CairnPath resolve(ByteString names) {
        byte[] joined = new byte[bytes.size() + 1 + names.size()];
        int length = 0;
        if (!isRoot()) {
            bytes.copyTo(joined, 0);
            length = bytes.size();
        }
        boolean startsName = true;
        for (int i = 0; i < names.size(); i++) {
            byte next = names.byteAt(i);
            if (next != '/') {
                if (startsName) {
                    joined[length++] = '/';
                }
                joined[length++] = next;
            }
            startsName = next == '/';
        }
        return length == 0 ? ROOT : new CairnPath(ByteString.copyFrom(joined, 0, length));
    }

    public boolean isRoot() {
        return bytes.size() == 1;
    }

    /** This path without its last name; the root has no parent. */
    public Optional<CairnPath> parent() {
        return isRoot() ? Optional.empty() : Optional.of(new CairnPath(bytes.substring(0, Math.max(1, lastSlash()))));
    }

    /** The last name as text, which is empty for the root. Bytes that are not UTF-8 become U+FFFD. */
    public String name() {
        return bytes.substring(lastSlash() + 1).toStringUtf8();
    }

    /** The last name, byte for byte. */
    public byte[] nameBytes() {
        return bytes.substring(lastSlash() + 1).toByteArray();
    }

    public byte[] toBytes() {
        return bytes.toByteArray();
    }

    Location location() {
        return Locations.fromRoot(bytes);
    }

    private int lastSlash() {
        int index = bytes.size() - 1;
        while (bytes.byteAt(index) != '/') {
            index--;
        }
        return index;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CairnPath path && bytes.equals(path.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.hashCode();
    }

    @Override
    public String toString() {
        return bytes.toStringUtf8();
    }
}
