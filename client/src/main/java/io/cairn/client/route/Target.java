package io.cairn.client.route;

import static io.cairn.protocol.Defaults.ROOT_INODE;

import com.google.protobuf.ByteString;
import io.cairn.protocol.route.Route;
import io.cairn.protocol.wire.MetadataRequestOrBuilder;

/**
 * The path of a request's {@link Route}, as hints take it apart. It is empty for an inode's number.
 *
 * @param isName whether it is for the shard that has the path's last name, not for that of the inode it leads to
 */
public record Target(long base, ByteString path, boolean isName) {
    public static Target of(MetadataRequestOrBuilder request) {
        Route route = Route.of(request);
        return new Target(route.location().getBase(), route.location().getPath(), route.kind() != Route.Kind.INODE);
    }

    /** The inode that the request names by its number, or 0. */
    public long subject() {
        return path.isEmpty() ? base : 0;
    }

    /** The inode that the path starts at. */
    long start() {
        return !path.isEmpty() && path.byteAt(0) == '/' ? ROOT_INODE : base;
    }

    /** Where the first so many bytes end, without their last slashes. */
    int trimmed(int end) {
        int trimmed = end;
        while (trimmed > 0 && path.byteAt(trimmed - 1) == '/') {
            trimmed--;
        }
        return trimmed;
    }

    /** Where the path ends without the name that ends here. */
    int parentOf(int end) {
        int start = end;
        while (start > 0 && path.byteAt(start - 1) != '/') {
            start--;
        }
        return trimmed(start);
    }

    /** The name that follows the first so many bytes, which is empty after the last. */
    ByteString nameAfter(int end) {
        int from = end;
        while (from < path.size() && path.byteAt(from) == '/') {
            from++;
        }
        int to = from;
        while (to < path.size() && path.byteAt(to) != '/') {
            to++;
        }
        return path.substring(from, to);
    }
}
