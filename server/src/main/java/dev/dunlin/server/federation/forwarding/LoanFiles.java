package dev.dunlin.server.federation.forwarding;

import static dev.dunlin.api.DunlinException.badInput;
import static dev.dunlin.api.DunlinException.notAllowed;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Loan;
import dev.dunlin.api.Staging;
import dev.dunlin.protocol.Users;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.IoErrors;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.federation.Mesh;
import dev.dunlin.store.BlobStore;
import dev.dunlin.store.Pieces;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Files between a job's home and its lender, on pipes that the lender opens. Knowing a hash gives neither pool a file
 * of the other's: a guest has only what has come from its home or from its own tasks, and a home only what was sent.
 */
final class LoanFiles {
    private static final int FRAME_BYTES = 256 << 10;
    private static final int LOCKS = 64;

    private final Engine engine;
    private final Mesh mesh;
    private final BlobStore blobs;
    private final Borrower borrower;

    /** Many agents ask for the same files at once, and each again when it tires of waiting. */
    private final List<Lock> locks =
            Stream.<Lock>generate(ReentrantLock::new).limit(LOCKS).toList();

    LoanFiles(Engine engine, Mesh mesh, BlobStore blobs, Borrower borrower) {
        this.engine = engine;
        this.mesh = mesh;
        this.blobs = blobs;
        this.borrower = borrower;
    }

    /** At the lender. Other files come when a task needs them. */
    void bringCode(Loan loan, JobSpec definition) {
        JobSpec code = definition.options(definition.options().withStaging(Staging.NONE));
        bring(loan, code.usedBlobs());
    }

    /** At the lender. */
    void bring(Loan loan, List<String> hashes) {
        exclusively(loan, hashes, () -> {
            String guest = Users.guest(loan.user(), loan.home());
            Set<String> known = engine.query(round -> hashes.stream()
                    .filter(hash -> round.store().accounts().uploaded(guest, hash))
                    .collect(Collectors.toSet()));
            List<String> wanted = hashes.stream()
                    .distinct()
                    .filter(hash -> !known.contains(hash) || !blobs.has(hash))
                    .toList();
            if (!wanted.isEmpty()) {
                try (Mesh.Pipe pipe = mesh.open(loan.home(), LoanWire.FILES)) {
                    LoanWire.send(pipe, new LoanWire.Parcel(loan.id(), wanted, null));
                    wanted.forEach(hash -> receive(pipe, hash));
                }
                grant(loan, wanted);
            }
        });
    }

    /** At the lender. Returns once the home has stored them. */
    void sendHome(Loan loan, LoanWire.Held attempt, List<String> hashes) {
        grant(loan, hashes); // so that a later step here need not fetch them back
        exclusively(loan, hashes, () -> {
            try (Mesh.Pipe pipe = mesh.open(loan.home(), LoanWire.FILES)) {
                LoanWire.send(pipe, new LoanWire.Parcel(loan.id(), hashes, attempt));
                for (String hash : LoanWire.receive(pipe, String[].class)) {
                    if (!hashes.contains(hash)) {
                        throw notAllowed("The job's home has asked for a file that the task has not made.");
                    }
                    send(pipe, hash);
                }
                var _ = LoanWire.receive(pipe, LoanWire.Receipt.class);
            }
        });
    }

    private void exclusively(Loan loan, List<String> hashes, Runnable transfer) {
        if (!hashes.isEmpty()) {
            Lock lock = locks.get(Math.floorMod(Objects.hash(loan.home(), hashes.getFirst()), LOCKS));
            lock.lock();
            try {
                transfer.run();
            } finally {
                lock.unlock();
            }
        }
    }

    private void grant(Loan loan, List<String> hashes) {
        engine.change(0, round -> {
            hashes.forEach(hash -> round.store().accounts().addUpload(Users.guest(loan.user(), loan.home()), hash));
            return hashes;
        });
    }

    /** At home, on the pipe's own thread. */
    void serve(Mesh.Pipe pipe) {
        LoanWire.Parcel parcel = LoanWire.receive(pipe, LoanWire.Parcel.class);
        parcel.hashes().forEach(Blobs::checkHash);
        if (parcel.madeBy() == null) {
            give(pipe, parcel);
        } else {
            take(pipe, parcel.madeBy(), parcel.hashes());
        }
        pipe.close();
    }

    private void give(Mesh.Pipe pipe, LoanWire.Parcel parcel) {
        boolean allowed = engine.query(round -> {
            Loan loan = borrower.lentBy(pipe.pool(), parcel.loan());
            Set<String> brought =
                    Set.copyOf(round.inputs().definition(loan.part()).usedBlobs());
            return parcel.hashes().stream()
                    .allMatch(hash -> brought.contains(hash)
                            || round.store().outputFiles().has(loan.job(), hash));
        });
        if (!allowed) {
            throw notAllowed("The job has no such file.");
        }
        parcel.hashes().forEach(hash -> send(pipe, hash));
    }

    private void take(Mesh.Pipe pipe, LoanWire.Held attempt, List<String> hashes) {
        String agent = Borrowing.agentOf(attempt.loan(), pipe.pool());
        Set<String> sent = engine.query(round -> {
            long job = borrower.heldBy(round, pipe.pool(), attempt).job();
            return hashes.stream()
                    .filter(hash -> round.store().outputFiles().sentBy(job, agent, hash))
                    .collect(Collectors.toSet());
        });
        List<String> wanted =
                hashes.stream().distinct().filter(hash -> !sent.contains(hash)).toList();
        LoanWire.send(pipe, wanted);
        long removals = blobs.removals();
        wanted.forEach(hash -> receive(pipe, hash));
        engine.change(0, round -> {
            long job = borrower.heldBy(round, pipe.pool(), attempt).job();
            if (blobs.removals() != removals && !hashes.stream().allMatch(blobs::has)) {
                throw LoanWire.unavailable("A file was purged just as it arrived.");
            }
            hashes.forEach(hash -> round.store().outputFiles().add(job, attempt.task(), hash, agent));
            return hashes;
        });
        LoanWire.send(pipe, new LoanWire.Receipt(attempt.loan()));
    }

    /** Its size, then its content, then an empty frame. */
    private void send(Mesh.Pipe pipe, String hash) {
        try (InputStream content = Files.newInputStream(blobs.file(hash))) {
            LoanWire.send(pipe, Files.size(blobs.file(hash)));
            byte[] frame;
            do {
                frame = content.readNBytes(FRAME_BYTES);
                pipe.send(frame);
            } while (frame.length > 0);
        } catch (IOException e) {
            throw LoanWire.unavailable("A file cannot be read: " + IoErrors.describe(e) + ".");
        }
    }

    private void receive(Mesh.Pipe pipe, String hash) {
        long size = LoanWire.receive(pipe, Long.class);
        if (size < 0 || size > Limits.FILE_BYTES) {
            throw badInput("The pool '" + pipe.pool() + "' has sent a file of " + size + " bytes.");
        }
        try (InputStream content = new Pieces(() -> {
            byte[] frame = LoanWire.next(pipe);
            return frame.length == 0 ? null : frame;
        })) {
            blobs.arrivals().complete(UUID.randomUUID().toString(), hash, 0, size, content);
            content.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw LoanWire.unavailable("A file cannot be stored: " + IoErrors.describe(e) + ".");
        }
    }
}
