package io.cairn.client;

import io.cairn.protocol.wire.RelayoutCounts;

/**
 * How far existing files have come in following a changed policy.
 *
 * @param searching directories are still being looked through, so the counts may grow
 * @param filesDone how many have been brought to the policy; 0 again once {@link #isRunning} is false
 * @param waitingFiles those that will be erasure-coded once they are quiet, which nothing waits for
 * @param sharedFiles those that cannot follow all of the policy while they share data with a snapshot
 * @param failedFiles those that could not be copied, and are tried again later
 * @param failure why one of those failed, or empty
 */
public record RelayoutProgress(
        boolean searching,
        long filesLeft,
        long bytesLeft,
        long filesDone,
        long bytesDone,
        long waitingFiles,
        long sharedFiles,
        long failedFiles,
        String failure) {
    static RelayoutProgress of(RelayoutCounts counts) {
        return new RelayoutProgress(
                counts.getDirectories() > 0,
                counts.getFilesLeft(),
                counts.getBytesLeft(),
                counts.getFilesDone(),
                counts.getBytesDone(),
                counts.getWaiting(),
                counts.getShared(),
                counts.getFailed(),
                counts.getFailure());
    }

    public boolean isRunning() {
        return searching || filesLeft > 0;
    }

    /** Whether every file follows its policy. */
    public boolean isComplete() {
        return !isRunning() && sharedFiles == 0 && failedFiles == 0;
    }
}
