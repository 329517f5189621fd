package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import java.util.List;

/** One page of a directory, in the byte order of the names. */
public record Listed(List<Child> children, boolean more) {
    public record Child(ByteString name, Found found) {}
}
