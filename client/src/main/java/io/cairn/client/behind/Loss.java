package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import java.util.List;

/**
 * Changes that had returned and were then given up: the one that failed, and all that followed it.
 *
 * @param doubtful how many of the first were sent and never answered, and so may have been made after all
 */
public record Loss(CairnException cause, List<Item> changes, int doubtful) {
    /** The name is empty if the change is to the directory itself. */
    public record Item(String action, long directory, ByteString name) {}
}
