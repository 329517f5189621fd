package io.cairn.client.check;

/**
 * How far a check goes, such as {@code CheckOptions.DEFAULT.verifyingData()}.
 *
 * @param verifyData whether every replica also verifies its checksums, and mends what it can
 * @param acceptLoss whether data that no copy has is given up for good, so that it reads as zeros
 */
public record CheckOptions(boolean verifyData, boolean acceptLoss) {
    /** The namespace, and the presence of every replica. It changes nothing. */
    public static final CheckOptions DEFAULT = new CheckOptions(false, false);

    public CheckOptions verifyingData() {
        return new CheckOptions(true, acceptLoss);
    }

    public CheckOptions acceptingLoss() {
        return new CheckOptions(verifyData, true);
    }
}
