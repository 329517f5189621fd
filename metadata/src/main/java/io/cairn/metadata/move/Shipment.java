package io.cairn.metadata.move;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.move.Batch.Departure;
import io.cairn.metadata.move.Batch.Name;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Stub;
import io.cairn.protocol.map.Births;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Locks and writes the rows of a batch. Wherever a name and its inode end up apart, the name gets a stub. */
final class Shipment {
    private final Site site;
    private final List<Name> names;
    private final Map<Long, Departure> departures;

    /** The shard that each departing inode's name is in afterwards. */
    private final Map<Place, Integer> nameShards = new HashMap<>();

    Shipment(Site site, List<Name> names, Map<Long, Departure> departures) {
        this.site = site;
        this.names = names;
        this.departures = departures;
    }

    void write() {
        lock();
        departures.values().forEach(this::send);
        names.forEach(this::send);
        site.span().onSealed(site.space()::forgetRules);
    }

    private void lock() {
        Set<Want> wants = new LinkedHashSet<>();
        for (Name name : names) {
            nameShards.put(name.place(), name.to());
            // Its stub is dropped, so a record that is still on its way there must arrive first.
            if (name.entry().getStub().getShard() == name.to()) {
                wants.add(Want.row(
                        name.to(),
                        Tables.LOCATORS,
                        Key.of(name.entry().getStub().getInode()),
                        LOCK));
            }
            // The lock of an arriving directory keeps everybody from its names too.
            if (!departures.containsKey(name.place().directory())) {
                wants.add(allNames(name.to(), name.place().directory()));
            }
        }
        List<Long> directories = new ArrayList<>();
        for (Departure departure : departures.values()) {
            Inode inode = departure.inode();
            wants.add(Want.inode(departure.to(), inode.number(), inode.isDirectory() ? RESHAPE : LOCK));
            if (Births.shardOf(inode.number()) != departure.to()) {
                wants.add(Want.inode(Births.shardOf(inode.number()), inode.number(), LOCK));
            }
            if (!nameShards.containsKey(inode.place())) {
                int shard = site.span().shardOfName(inode.place());
                nameShards.put(inode.place(), shard);
                wants.add(Want.row(shard, Tables.ENTRIES, inode.place().key(), LOCK));
            }
            if (inode.isDirectory()) {
                directories.add(inode.number());
            }
        }
        site.span().reshape(directories);
        site.span().require(List.copyOf(wants));
    }

    static Want allNames(int shard, long directory) {
        return Want.page(shard, Tables.ENTRIES, directory, null, 0, LOCK);
    }

    private void send(Departure departure) {
        Transaction here = site.local();
        Transaction there = site.at(departure.to());
        Inode inode = site.space().backlog().handOver(here, departure.inode());
        Key number = Key.of(inode.number());
        Key name = inode.place().key();

        here.delete(Tables.ENTRIES, name);
        there.put(Tables.ENTRIES, name, inode.stored());
        here.delete(Tables.LOCATORS, number);
        there.put(Tables.LOCATORS, number, inode.place());
        departure.aliases().forEach(alias -> {
            here.delete(Tables.ALIASES, alias.key());
            there.put(Tables.ALIASES, alias.key(), alias.value());
        });
        departure.xattrs().forEach(xattrs -> {
            here.delete(Tables.XATTRS, number);
            there.put(Tables.XATTRS, number, xattrs);
        });

        int birth = Births.shardOf(inode.number());
        if (birth == departure.to()) {
            there.delete(Tables.FORWARDS, number);
        } else {
            site.at(birth).put(Tables.FORWARDS, number, (long) departure.to());
        }
        int nameShard = nameShards.getOrDefault(inode.place(), site.shard());
        if (nameShard != departure.to()) {
            site.at(nameShard).put(Tables.ENTRIES, name, stubOf(inode, departure.to()));
            // The receiver would note this by itself, but not if a restore applies these rows.
            Seams.noteBlindly(there, inode.place().directory());
        }
        site.guard().destroyed(inode.number());
    }

    private void send(Name name) {
        EntryRecord entry = name.entry();
        Key key = name.place().key();
        if (!entry.hasAttributes()) {
            site.local().delete(Tables.ENTRIES, key);
            if (!entry.hasStub() || entry.getStub().getShard() != name.to()) {
                site.at(name.to()).put(Tables.ENTRIES, key, entry);
            }
        } else if (!departures.containsKey(entry.getAttributes().getInode())) {
            site.at(name.to()).put(Tables.ENTRIES, key, stubOf(new Inode(name.place(), entry), site.shard()));
            Seams.note(site.local(), name.place().directory());
        }
    }

    private static EntryRecord stubOf(Inode inode, int shard) {
        return EntryRecord.newBuilder()
                .setStub(Stub.newBuilder()
                        .setInode(inode.number())
                        .setShard(shard)
                        .setIsDirectory(inode.isDirectory()))
                .build();
    }
}
