package dev.dunlin.server.console;

import dev.dunlin.server.access.AgentControl;
import dev.dunlin.server.access.Audit;
import dev.dunlin.server.access.Invitations;
import dev.dunlin.server.access.UserControl;
import dev.dunlin.server.components.Components;
import dev.dunlin.server.federation.contracts.Contracts;
import dev.dunlin.server.files.JobFiles;
import dev.dunlin.server.http.OutputRoutes;
import dev.dunlin.server.http.ResultRoutes;
import dev.dunlin.server.jobs.Catalogue;
import dev.dunlin.server.jobs.JobControl;
import dev.dunlin.server.jobs.JobQueries;
import dev.dunlin.server.jobs.JobSearch;
import dev.dunlin.server.jobs.PoolControl;
import dev.dunlin.server.jobs.PredictionQueries;
import dev.dunlin.server.jobs.SchedulingControl;
import dev.dunlin.server.jobs.TaskControl;
import dev.dunlin.server.jobs.TaskSearch;
import dev.dunlin.server.metrics.Monitor;
import dev.dunlin.server.providers.ProviderControl;
import dev.dunlin.store.BlobStore;

/** What the console shows and acts through. The JSON routes use the same. */
public record Services(
        UserControl users,
        Invitations invitations,
        Audit audit,
        PoolControl pool,
        Monitor monitor,
        SchedulingControl scheduling,
        AgentControl agents,
        ProviderControl providers,
        Catalogue catalogue,
        JobControl jobs,
        Components components,
        TaskControl tasks,
        JobQueries queries,
        PredictionQueries predictions,
        JobSearch jobSearch,
        TaskSearch taskSearch,
        Contracts contracts,
        JobFiles files,
        BlobStore blobs,
        OutputRoutes output,
        ResultRoutes results) {}
