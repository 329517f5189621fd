package io.cairn.client;

import io.cairn.protocol.wire.RelayoutCounts;

/**
 * How far existing files have come in following a changed policy.
 *
 * @param searching directories are still being looked through, so the counts may grow
 * @param filesDone how many have been brought to the policy; 0 again once {@link #isRunning} is false
 * @param sharedFiles those that keep their layout for as long as they share data with a snapshot
 * @param failedFiles those that could not be copied, and are tried again later
 * @param failure why one of those failed, or empty
 */
public record RelayoutProgress(
        boolean searching,
        long filesLeft,
        long bytesLeft,
        long filesDone,
        long bytesDone,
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
