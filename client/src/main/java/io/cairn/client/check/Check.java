package io.cairn.client.check;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import com.google.protobuf.ByteString;
import io.cairn.client.check.Finding.Kind;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One check of a whole file system, a page of inodes at a time. Clients may change it meanwhile. */
public final class Check {
    private final Inodes inodes;
    private final NamespaceCheck namespace;
    private final ObjectSurvey survey;
    private final @Nullable Loss loss;
    private final int lostGroups;
    private final Consumer<Finding> listener;
    private final Set<Long> damagedInPage = new HashSet<>();
    private long objects;
    private long degradedObjects;

    /** @param lostGroups as the cluster's status has them now */
    public Check(Cluster cluster, CheckOptions options, List<Long> lostGroups, Consumer<Finding> listener)
            throws IOException {
        this.inodes = Inodes.ofAllShards(cluster);
        this.namespace = new NamespaceCheck(inodes);
        this.survey = new ObjectSurvey(cluster, options.verifyData(), object -> true);
        this.loss = options.acceptLoss() ? new Loss(cluster, inodes, lostGroups) : null;
        this.lostGroups = lostGroups.size();
        this.listener = listener;
    }

    public CheckSummary run() throws IOException {
        long seen = 0;
        long damaged = 0;
        long last = 0;
        InodePage page;
        do {
            page = inodes.pageAfter(last);
            for (ScannedInode inode : page.getInodesList()) {
                last = Inodes.numberOf(inode);
                checkNames(inode);
            }
            survey.run(page.getInodesList(), this::judge);
            seen += page.getInodesCount();
            damaged += damagedInPage.size();
            damagedInPage.clear();
        } while (page.getMore());
        for (ReferenceCheck.Fault fault : new ReferenceCheck(inodes).run()) {
            String detail = "the references to generation %x are counted wrongly".formatted(fault.layer());
            report(Kind.INCONSISTENT, fault.inode(), 0, 0, detail);
        }
        damaged += damagedInPage.size();
        int abandoned = loss == null ? 0 : loss.abandonGroups();
        return new CheckSummary(seen, objects, degradedObjects, damaged, lostGroups - abandoned, abandoned);
    }

    private void checkNames(ScannedInode inode) throws IOException {
        Optional<String> fault = namespace.faultOf(inode);
        // A change that spans shards shows in one before the other, so only what a second look finds too is a fault.
        Optional<ScannedInode> again = fault.isEmpty() ? Optional.empty() : inodes.find(Inodes.numberOf(inode));
        if (again.isPresent() && namespace.faultOf(again.get()).equals(fault)) {
            report(Kind.INCONSISTENT, Inodes.numberOf(inode), 0, 0, fault.orElseThrow());
        }
    }

    private void judge(SurveyedObject object) throws IOException {
        objects++;
        Redundancy found = object.redundancy();
        degradedObjects += found.isDegraded() ? 1 : 0;
        if (loss != null) {
            found.surveys().forEach(loss::notice);
        }
        BitSet damaged = found.damaged();
        List<Redundancy.Flaw> flaws = found.flaws();
        if ((!found.isUnavailable() && damaged.isEmpty() && flaws.isEmpty()) || !object.isStillNeeded(inodes)) {
            return;
        }
        if (found.isLost()) {
            boolean accepted = loss != null && loss.acceptWhole(object);
            reportWhole(accepted ? Kind.ZEROED : Kind.LOST, object, found.loss());
        } else if (found.isUnavailable()) {
            reportWhole(Kind.UNAVAILABLE, object, found.absence());
        } else {
            for (Redundancy.Flaw flaw : flaws) {
                reportWhole(flaw.kind(), object, flaw.detail());
            }
            judgeBlocks(object, damaged, found.damage());
        }
    }

    private void judgeBlocks(SurveyedObject object, BitSet damaged, String detail) throws IOException {
        for (int first = damaged.nextSetBit(0); first >= 0; first = damaged.nextSetBit(damaged.nextClearBit(first))) {
            int start = first * BLOCK_SIZE;
            int end = damaged.nextClearBit(first) * BLOCK_SIZE;
            boolean accepted = loss != null && loss.acceptBlocks(object, start, end);
            reportRange(accepted ? Kind.ZEROED : Kind.DAMAGED, object, start, Math.min(end, object.length()), detail);
        }
    }

    /** One finding for each stripe unit, since they lie apart in the file. */
    private void reportRange(Kind kind, SurveyedObject object, int start, int end, String detail) throws IOException {
        for (int at = start; at < end; ) {
            long position = object.positionOf(at);
            int length = Extent.at(object.layout(), position, end - at).length();
            report(kind, object.inode(), position, length, detail);
            at += length;
        }
    }

    /** One finding from the object's first byte to its last, however many stripe units it has. */
    private void reportWhole(Kind kind, SurveyedObject object, String detail) throws IOException {
        long start = object.positionOf(0);
        long span = object.length() == 0 ? 0 : object.positionOf(object.length() - 1) + 1 - start;
        long unit = Layouts.unit(object.layout()) >> 10;
        String share = span == object.length()
                ? ""
                : " (striped: only the first %d KiB of every %d KiB)"
                        .formatted(unit, unit * Layouts.count(object.layout()));
        report(kind, object.inode(), start, span, detail + share);
    }

    private void report(Kind kind, long inode, long offset, long length, String detail) throws IOException {
        Optional<ByteString> path = inodes.pathOf(inode);
        if (path.isPresent()) {
            if (kind.isDamage()) {
                damagedInPage.add(inode);
            }
            listener.accept(new Finding(kind, inode, path.get(), offset, length, detail));
        }
    }
}
