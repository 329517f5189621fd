package io.cairn.metadata.space;

import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Inode;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Policy;
import java.util.ArrayList;
import java.util.List;

/**
 * What the policies at and above a directory say about space.
 *
 * @param quotas the directories that have a quota, nearest first
 */
public record Rules(long trashSeconds, List<Long> quotas) {
    static Rules of(Reader reader, long directory) {
        long trashSeconds = -1;
        List<Long> quotas = new ArrayList<>();
        for (long number = directory; number > 0; ) {
            Inode current = Records.inode(reader, number);
            Policy policy = current.stored().getPolicy();
            if (trashSeconds < 0 && policy.hasTrashSeconds()) {
                trashSeconds = policy.getTrashSeconds();
            }
            if (policy.hasQuotaBytes() || policy.hasMaxFiles()) {
                quotas.add(number);
            }
            number = current.home();
        }
        return new Rules(trashSeconds < 0 ? Defaults.TRASH_SECONDS : trashSeconds, List.copyOf(quotas));
    }

    public boolean hasQuota() {
        return !quotas.isEmpty();
    }
}
