components:
  responses:
    Problem:
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
      description: A refusal, in the form of RFC 9457.
  schemas:
    Candidates:
      additionalProperties: false
      properties:
        columns:
          description: The table's columns that are inputs. The default is those named in parameters.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        grid:
          description: A grid with this many values of each parameter, both ends included.
          format: int64
          type: integer
        sobol:
          description: This many Sobol points.
          format: int64
          type: integer
        table:
          $ref: "#/components/schemas/TableSource"
          description: A table with a row for each candidate.
      type: object
    Dataset:
      properties:
        bytes:
          format: int64
          type: integer
        id:
          description: "What a spec names it by, as {dataset: ID}. It derives from the content."
          type: string
        uploaded_at:
          format: date-time
          type: string
      required:
        - id
        - bytes
        - uploaded_at
      type: object
    DatasetPage:
      properties:
        datasets:
          items:
            $ref: "#/components/schemas/Dataset"
          type:
            - array
            - "null"
        next:
          description: The cursor of the next page. The last page has none.
          type: string
      required:
        - datasets
      type: object
    DesignMark:
      properties:
        best:
          description: The logdet, or mutual information, of the best design so far.
          format: double
          type: number
        step:
          format: int64
          type: integer
        upper_bound:
          format: double
          type: number
      required:
        - step
        - best
      type: object
    DesignResult:
      properties:
        candidates:
          description: The distinct candidates. It is absent if points moved freely.
          format: int64
          type: integer
        criterion:
          enum:
            - entropy
            - mutual_information
          type: string
        derivatives:
          description: The inputs whose derivatives are observed.
          items:
            type: string
          type:
            - array
            - "null"
        entropy:
          description: The entropy of all observations.
          format: double
          type: number
        entropy_of_derivatives:
          description: With derivatives, their entropy given the values.
          format: double
          type: number
        entropy_of_kept:
          description: The entropy of the kept points. The stages' add to it to make the whole.
          format: double
          type: number
        entropy_of_values:
          description: With derivatives, the entropy of the values alone.
          format: double
          type: number
        gap:
          description: How far the design is below the upper bound.
          format: double
          type: number
        history:
          description: How a search of one stage closed its gap.
          items:
            $ref: "#/components/schemas/DesignMark"
          type:
            - array
            - "null"
        indices:
          description: The position among the candidates, from 0, of each row of design.csv.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        inputs:
          description: The columns of design.csv that the kernel reads.
          items:
            type: string
          type:
            - array
            - "null"
        kept:
          description: The kept points that count.
          format: int64
          type: integer
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
        kind:
          enum:
            - explore
            - design
            - emulate
            - simulate
          type: string
        least_distance:
          description: The least distance between two points, in the kernel's coordinates.
          format: double
          type: number
        logdet:
          description: The log-determinant of the covariance of all observations.
          format: double
          type: number
        method:
          description: The furthest that the search went.
          enum:
            - greedy
            - exchange
            - exact
          type: string
        mutual_information:
          description: That between the design and the other candidates, if it is the criterion.
          format: double
          type: number
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        proved:
          description: No design from these candidates is better by more than 1e-6.
          type: boolean
        scaling:
          $ref: "#/components/schemas/GpScaling"
          description: The coordinates in which the kernel, the derivatives and logdet are taken.
        size:
          description: The points added.
          format: int64
          type: integer
        stages:
          description: The batches, in the order of design.csv.
          items:
            $ref: "#/components/schemas/DesignStage"
          type:
            - array
            - "null"
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        upper_bound:
          description: No design has a greater logdet, or mutual_information if that is the criterion.
          format: double
          type: number
        variance:
          $ref: "#/components/schemas/RemainingVariance"
          description: The predictive variance that the design leaves.
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - method
        - criterion
        - size
        - logdet
        - entropy
        - proved
        - version
        - kind
        - stopped
      type: object
    DesignStage:
      properties:
        entropy:
          description: The entropy of its observations, given all before them.
          format: double
          type: number
        proved:
          description: It is the best batch, given those before it.
          type: boolean
        size:
          format: int64
          type: integer
      required:
        - size
        - entropy
        - proved
      type: object
    DriverBudget:
      additionalProperties: false
      properties:
        runs:
          description: The most runs that learning makes; for an external model, the most calls of any kind.
          format: int64
          type: integer
        seconds:
          description: The longest that the search goes on. A job that stops here is not reproducible.
          format: double
          type: number
      type: object
    DriverProgress:
      properties:
        entropy:
          description: The entropy of the latest outputs, in nats.
          format: double
          type: number
        fraction:
          description: The share of the work that is done, from 0 to 1.
          format: double
          type: number
        gap:
          description: How far the best design may be from the optimum.
          format: double
          type: number
        logdet:
          description: The log-determinant of the best design so far.
          format: double
          type: number
        nodes:
          description: The nodes that branch and bound has visited.
          format: int64
          type: integer
        phase:
          description: What the job is doing.
          type: string
        runs:
          description: The runs made so far.
          format: int64
          type: integer
        seconds:
          description: The time spent computing, over all resumes.
          format: double
          type: number
      required:
        - fraction
        - seconds
      type: object
    EmulateResult:
      properties:
        inputs:
          description: The inputs that vary.
          items:
            type: string
          type:
            - array
            - "null"
        kind:
          enum:
            - explore
            - design
            - emulate
            - simulate
          type: string
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          items:
            $ref: "#/components/schemas/EmulatorSummary"
          type:
            - array
            - "null"
        runs:
          description: The rows of data that have every input.
          format: int64
          type: integer
        scaling:
          $ref: "#/components/schemas/GpScaling"
          description: The coordinates in which the kernels work, before any warp.
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - runs
        - inputs
        - scaling
        - outputs
        - version
        - kind
        - stopped
      type: object
    EmulatorInputSummary:
      properties:
        derivative_noise:
          description: The standard deviation of the noise on its derivatives, over their root mean square.
          format: double
          type: number
        importance:
          description: "The share of the output's variance that involves this input: its total Sobol index."
          format: double
          type: number
        main_effect:
          description: "The share that it explains alone: its first-order Sobol index."
          format: double
          type: number
        name:
          type: string
        warp:
          description: "How far its scale was bent: above 0 the low end is stretched, below 0 the high end."
          format: double
          type: number
      required:
        - name
      type: object
    EmulatorSummary:
      properties:
        calibration:
          description: The factor by which calibration widened the intervals.
          format: double
          type: number
        coverage:
          description: The share of the runs left out that their 95% intervals hold.
          format: double
          type: number
        derivatives:
          description: The derivative observations used.
          format: int64
          type: integer
        error:
          description: rmse over the standard deviation of the values.
          format: double
          type: number
        error_with_derivatives:
          description: The error of the best model that uses the derivatives.
          format: double
          type: number
        error_without_derivatives:
          description: The error of the best model that ignores them.
          format: double
          type: number
        inputs:
          items:
            $ref: "#/components/schemas/EmulatorInputSummary"
          type:
            - array
            - "null"
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
          description: The kernel chosen, on the scaled and warped inputs.
        name:
          type: string
        noise:
          description: The standard deviation of the noise on a value, beyond any standard error given.
          format: double
          type: number
        raw_coverage:
          description: That share before calibration.
          format: double
          type: number
        rmse:
          description: The root mean square error when each run is left out, with its derivatives.
          format: double
          type: number
        runs:
          description: The runs used, without repeats that agree.
          format: int64
          type: integer
        trials:
          description: The models that were tried.
          items:
            $ref: "#/components/schemas/EmulatorTrialSummary"
          type:
            - array
            - "null"
      required:
        - name
        - runs
        - derivatives
        - kernel
        - noise
        - calibration
        - inputs
        - trials
      type: object
    EmulatorTrialSummary:
      properties:
        derivatives:
          type: boolean
        error:
          format: double
          type: number
        kernel:
          type: string
      required:
        - kernel
        - derivatives
      type: object
    Fault:
      properties:
        field:
          type: string
        message:
          type: string
      required:
        - field
        - message
      type: object
    File:
      properties:
        bytes:
          description: Its size, if it is stored and not drawn on demand.
          format: int64
          type: integer
        name:
          type: string
      required:
        - name
      type: object
    FileList:
      properties:
        files:
          items:
            $ref: "#/components/schemas/File"
          type:
            - array
            - "null"
      required:
        - files
      type: object
    GpAxis:
      properties:
        angle:
          description: Its part in a place on the earth.
          enum:
            - latitude
            - longitude
          type: string
        column:
          description: The position of its value in a point, from 0.
          format: int64
          type: integer
        labels:
          description: The choices; a point holds the index of one.
          items:
            type: string
          type:
            - array
            - "null"
        log:
          type: boolean
        max:
          format: double
          type: number
        min:
          format: double
          type: number
        name:
          type: string
        span:
          description: The length that counts as 1; on a log scale, in natural logarithms.
          format: double
          type: number
        whole:
          description: It is an integer or a choice, and so has no derivative.
          type: boolean
      required:
        - name
        - column
        - min
        - max
      type: object
    GpKernelSpec:
      additionalProperties: false
      properties:
        nugget:
          description: The variance of the noise on each observation. A design has none by default, and an emulator estimates it.
          format: double
          type: number
        power:
          description: The exponent of an exponential kernel, above 0 and at most 2. The default is 1.
          format: double
          type: number
        theta:
          anyOf:
            - type: number
            - items:
                type: number
              type: array
          description: "How fast correlation falls with distance: one number, or one for each input."
        trend:
          description: A polynomial with unknown coefficients, added to the process.
          enum:
            - none
            - constant
            - linear
            - quadratic
          type: string
        trend_covariance:
          anyOf:
            - type: number
            - items:
                type: number
              type: array
            - items:
                items:
                  type: number
                type: array
              type: array
          description: "The prior covariance of the trend's coefficients, in units of variance: a number, a diagonal or a matrix. The default is 1."
        type:
          description: The form of the correlation.
          enum:
            - exponential
            - gaussian
            - brownian
            - matern32
            - matern52
          type: string
        variance:
          description: The variance of the process. The default is 1.
          format: double
          type: number
      type: object
    GpScaling:
      properties:
        axes:
          description: The columns that the kernel reads.
          items:
            $ref: "#/components/schemas/GpAxis"
          type:
            - array
            - "null"
        method:
          description: How the inputs were brought to one scale.
          enum:
            - bounds
            - common
            - earth
            - proposal
          type: string
      required:
        - method
        - axes
      type: object
    ModelList:
      properties:
        models:
          items:
            $ref: "#/components/schemas/ModelsBundled"
          type:
            - array
            - "null"
      required:
        - models
      type: object
    ModelsBundled:
      properties:
        name:
          description: What to write as model.builtin.
          type: string
        summary:
          description: What it models.
          type: string
        text:
          description: Its YAML file, to copy from.
          type: string
      required:
        - name
        - summary
        - text
      type: object
    Page:
      properties:
        jobs:
          items:
            $ref: "#/components/schemas/Status"
          type:
            - array
            - "null"
        next:
          description: The cursor of the next page. The last page has none.
          type: string
      required:
        - jobs
      type: object
    Points:
      additionalProperties: false
      properties:
        csv:
          description: The table's text.
          type:
            - string
            - number
            - boolean
        dataset:
          description: The id of an uploaded table.
          type:
            - string
            - number
            - boolean
        file:
          description: A path relative to the spec. Only the command line reads one; gamut submit uploads it.
          type:
            - string
            - number
            - boolean
        job:
          description: "The points of an earlier job: a design, an exploration's samples or a simulation."
          type:
            - string
            - number
            - boolean
        lhs:
          description: A Latin hypercube of this many points.
          format: int64
          type: integer
        sobol:
          description: This many Sobol points.
          format: int64
          type: integer
      type: object
    Problem:
      properties:
        detail:
          type: string
        errors:
          description: Every fault in the input, each under its field.
          items:
            $ref: "#/components/schemas/Fault"
          type:
            - array
            - "null"
        status:
          format: int64
          type: integer
        title:
          description: The name of the HTTP status.
          type: string
      required:
        - title
        - status
        - detail
      type: object
    RemainingVariance:
      properties:
        max:
          format: double
          type: number
        mean:
          format: double
          type: number
        points:
          description: "How many points it was taken at: every candidate, or an even sample."
          format: int64
          type: integer
        prior_mean:
          description: The mean before any observation.
          format: double
          type: number
      required:
        - points
        - mean
        - max
        - prior_mean
      type: object
    SimAgents:
      additionalProperties: false
      properties:
        initial:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: The probability that an agent starts in each state. The first state takes the rest.
          type: object
        network:
          $ref: "#/components/schemas/SimNetwork"
          description: Who is whose neighbour. One network serves all the runs of a job.
        states:
          description: The states that an agent can be in.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        transitions:
          description: The changes of state. Those out of one state are tried in this order, each with its own draw.
          items:
            $ref: "#/components/schemas/SimTransition"
          type: array
      type: object
    SimComplete:
      additionalProperties: false
      properties:
        nodes:
          description: The number of agents.
          format: int64
          type: integer
      required:
        - nodes
      type: object
    SimFailure:
      properties:
        reason:
          type: string
        runs:
          format: int64
          type: integer
      required:
        - reason
        - runs
      type: object
    SimLattice:
      additionalProperties: false
      properties:
        columns:
          description: The width of the grid.
          format: int64
          type: integer
        neighbours:
          description: 4 (the default), or 8 to join diagonals too.
          format: int64
          type: integer
        rows:
          description: The height of the grid.
          format: int64
          type: integer
        wrap:
          description: Joins opposite borders, to make a torus.
          type: boolean
      required:
        - rows
        - columns
      type: object
    SimModel:
      additionalProperties: false
      properties:
        agents:
          $ref: "#/components/schemas/SimAgents"
          description: The population of an agent model.
        builtin:
          description: A bundled model. Keys given beside it replace its own.
          type:
            - string
            - number
            - boolean
        define:
          additionalProperties:
            type:
              - string
              - number
              - boolean
          description: Named sub-expressions, in any order.
          type: object
        duration:
          description: How long an ODE or SDE runs.
          format: double
          type: number
        external:
          description: The runs are answered by the user's own program.
          type: boolean
        max_steps:
          description: How many steps a run of an ODE may try before it fails (100000 by default).
          format: int64
          type: integer
        outputs:
          description: What a run puts out.
          items:
            $ref: "#/components/schemas/SimOutput"
          type: array
        states:
          description: The variables of an ODE, an SDE or a map.
          items:
            $ref: "#/components/schemas/SimState"
          type: array
        steps:
          description: How many steps a map or an agent model takes. For an SDE, how many the duration is cut into (1000 by default).
          format: int64
          type: integer
        tolerance:
          description: The relative error allowed in each step of an ODE (1e-8 by default).
          format: double
          type: number
      type: object
    SimNetwork:
      additionalProperties: false
      properties:
        columns:
          description: The two columns of edges that name the agents. By default from and to, source and target, or else the first two.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        complete:
          $ref: "#/components/schemas/SimComplete"
          description: Everyone is everyone's neighbour.
        edges:
          $ref: "#/components/schemas/TableSource"
          description: A table with a row for each pair of neighbours.
        lattice:
          $ref: "#/components/schemas/SimLattice"
          description: A square grid.
        random:
          $ref: "#/components/schemas/SimRandom"
          description: Each pair is joined with the same chance (Erdős-Rényi).
        seed:
          description: Picks the small_world or random network, whatever the seed of the job.
          format: int64
          type: integer
        small_world:
          $ref: "#/components/schemas/SimSmallWorld"
          description: A ring with some edges moved at random (Watts-Strogatz).
      type: object
    SimOutput:
      additionalProperties: false
      properties:
        length:
          description: For a series from an external model, how many numbers it has.
          format: int64
          type: integer
        max:
          description: The upper end of the range of interest.
          format: double
          type: number
        min:
          description: The lower end of the range of interest.
          format: double
          type: number
        name:
          description: The name of its column in tables.
          type:
            - string
            - number
            - boolean
        scale:
          description: log explores the output's orders of magnitude.
          enum:
            - linear
            - log
          type: string
        value:
          description: Its expression. An external model's outputs have none.
          type:
            - string
            - number
            - boolean
      required:
        - name
      type: object
    SimRandom:
      additionalProperties: false
      properties:
        neighbours:
          description: The mean number of neighbours.
          format: double
          type: number
        nodes:
          description: The number of agents.
          format: int64
          type: integer
      required:
        - nodes
        - neighbours
      type: object
    SimSmallWorld:
      additionalProperties: false
      properties:
        neighbours:
          description: "How many neighbours each has on the ring: an even number."
          format: int64
          type: integer
        nodes:
          description: The number of agents.
          format: int64
          type: integer
        rewire:
          description: The chance that an edge has one end moved to a random agent.
          format: double
          type: number
      required:
        - nodes
        - neighbours
        - rewire
      type: object
    SimState:
      additionalProperties: false
      properties:
        initial:
          description: Its value at time 0. It may read parameters, draws and other states' initial values.
          type:
            - string
            - number
            - boolean
        name:
          description: The name that expressions use.
          type:
            - string
            - number
            - boolean
        next:
          description: Its value one step later, from the states of this step.
          type:
            - string
            - number
            - boolean
        noise:
          description: What multiplies its own Brownian motion, in Itô's sense.
          type:
            - string
            - number
            - boolean
        rate:
          description: Its derivative in time, or its drift.
          type:
            - string
            - number
            - boolean
      required:
        - name
        - initial
      type: object
    SimTransition:
      additionalProperties: false
      properties:
        from:
          description: The state that it leaves.
          type:
            - string
            - number
            - boolean
        probability:
          description: Its chance in one step. It may read neighbours(X), degree, share(X) and t.
          type:
            - string
            - number
            - boolean
        to:
          description: The state that it enters.
          type:
            - string
            - number
            - boolean
      required:
        - from
        - to
        - probability
      type: object
    SimulateResult:
      properties:
        failed_runs:
          description: The runs that failed. Means are over the others.
          format: int64
          type: integer
        failures:
          description: The commonest reasons for failing.
          items:
            $ref: "#/components/schemas/SimFailure"
          type:
            - array
            - "null"
        kind:
          enum:
            - explore
            - design
            - emulate
            - simulate
          type: string
        notes:
          description: What a reader should know about this result, in plain words.
          items:
            type: string
          type:
            - array
            - "null"
        outputs:
          description: The columns of runs.csv that hold mean outputs.
          items:
            type: string
          type:
            - array
            - "null"
        parameters:
          description: The columns of runs.csv that hold parameters.
          items:
            type: string
          type:
            - array
            - "null"
        points:
          description: The rows of runs.csv.
          format: int64
          type: integer
        replicates:
          description: The runs made at each point.
          format: int64
          type: integer
        runs:
          description: The runs made.
          format: int64
          type: integer
        stopped:
          description: Why the job ended.
          enum:
            - completed
            - converged
            - runs
            - seconds
            - cancelled
          type: string
        version:
          description: The format of this file.
          format: int64
          type: integer
      required:
        - points
        - replicates
        - runs
        - failed_runs
        - parameters
        - outputs
        - version
        - kind
        - stopped
      type: object
    SpaceParameter:
      additionalProperties: false
      properties:
        choices:
          description: The labels or numbers to choose among, in place of a range.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        max:
          description: The upper end of the range.
          format: double
          type: number
        min:
          description: The lower end of the range.
          format: double
          type: number
        name:
          description: The name that expressions and tables use.
          type:
            - string
            - number
            - boolean
        scale:
          description: log spreads draws evenly over orders of magnitude.
          enum:
            - linear
            - log
          type: string
        type:
          description: integer allows whole numbers only, both ends included.
          enum:
            - real
            - integer
          type: string
        value:
          description: Fixes the parameter, in place of a range.
          format: double
          type: number
      required:
        - name
      type: object
    Spec:
      additionalProperties: false
      properties:
        budget:
          $ref: "#/components/schemas/DriverBudget"
          description: Caps on the job's effort.
        candidates:
          $ref: "#/components/schemas/Candidates"
          description: The points to choose from. Without it, points move freely within the parameters.
        constraints:
          description: Conditions that every point must meet, such as a + b <= 1.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        covariance:
          $ref: "#/components/schemas/TableSource"
          description: The candidates' covariance matrix, in place of parameters, candidates and kernel.
        criterion:
          description: What to maximise. Mutual information with the other candidates suits sensors.
          enum:
            - entropy
            - mutual_information
          type: string
        data:
          $ref: "#/components/schemas/TableSource"
          description: A table of runs made earlier.
        derivatives:
          anyOf:
            - type: boolean
            - items:
                type: string
              type: array
          description: true for the derivatives by every continuous input, or a list of inputs.
        inputs:
          description: The columns of data to predict from. The default is the parameters.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        keep:
          $ref: "#/components/schemas/TableSource"
          description: Points that are already run or placed. With a covariance, a column named index or name.
        kernel:
          $ref: "#/components/schemas/GpKernelSpec"
          description: How the output at one point covaries with that at another.
        kind:
          description: The question to answer.
          enum:
            - explore
            - design
            - emulate
            - simulate
          type: string
        method:
          description: "For explore: auto, reweight or pathwise. For design: auto, greedy, exchange or exact."
          type:
            - string
            - number
            - boolean
        model:
          $ref: "#/components/schemas/SimModel"
          description: The simulator.
        outputs:
          description: The outputs to emulate. The default is the model's, or else every other column of numbers.
          items:
            type:
              - string
              - number
              - boolean
          type: array
        parameter_file:
          $ref: "#/components/schemas/TableSource"
          description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
        parameters:
          anyOf:
            - description: The inputs and their ranges.
              items:
                $ref: "#/components/schemas/SpaceParameter"
              type: array
            - $ref: "#/components/schemas/TableSource"
              description: "A SALib parameter file. It may also be given as parameters: {file: ...}."
          description: The inputs and their ranges.
        points:
          $ref: "#/components/schemas/Points"
          description: Where to run the model.
        replicates:
          description: How many runs to make at each point. The default is 1.
          format: int64
          type: integer
        scaling:
          description: bounds takes each input to [0,1]; common keeps the proportions of a map; earth takes latitude and longitude, with theta per kilometre.
          enum:
            - bounds
            - common
            - earth
          type: string
        seed:
          description: All the job's randomness derives from it. The default is 1.
          format: int64
          type: integer
        size:
          description: How many points to add. The default is the sum of the stages.
          format: int64
          type: integer
        stages:
          description: The sizes of batches to choose in turn, each given those before.
          items:
            format: int64
            type: integer
          type: array
        warp:
          description: Lets the fit bend each input towards a log scale. The default is true.
          type: boolean
      required:
        - kind
      type: object
    Status:
      properties:
        cancelling:
          description: The job was cancelled, and is writing its best result so far.
          type: boolean
        created_at:
          format: date-time
          type: string
        error:
          description: Why the job failed.
          type: string
        finished_at:
          format: date-time
          type: string
        id:
          type: string
        kind:
          enum:
            - explore
            - design
            - emulate
            - simulate
          type: string
        priority:
          enum:
            - high
            - normal
            - low
          type: string
        progress:
          $ref: "#/components/schemas/DriverProgress"
        started_at:
          format: date-time
          type: string
        starts:
          description: How many times a worker has started or resumed the job.
          format: int64
          type: integer
        state:
          enum:
            - queued
            - running
            - waiting
            - succeeded
            - failed
            - cancelled
          type: string
      required:
        - id
        - kind
        - state
        - priority
        - progress
        - starts
        - created_at
      type: object
    TableSource:
      additionalProperties: false
      properties:
        csv:
          description: The table's text.
          type:
            - string
            - number
            - boolean
        dataset:
          description: The id of an uploaded table.
          type:
            - string
            - number
            - boolean
        file:
          description: A path relative to the spec. Only the command line reads one; gamut submit uploads it.
          type:
            - string
            - number
            - boolean
      type: object
  securitySchemes:
    token:
      description: Made by gamut token create. A service on loopback needs none until the first is made.
      scheme: bearer
      type: http
info:
  description: Explore what a simulator can do, and design where to run it next.
  license:
    identifier: MIT
    name: MIT
  title: Gamut
  version: "1"
openapi: 3.1.0
paths:
  /healthz:
    get:
      operationId: getHealth
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: Check that the process is alive
  /metrics:
    get:
      description: A service with tokens has them only on its metrics port.
      operationId: getMetrics
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: Get metrics for Prometheus
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      responses:
        "200":
          content:
            application/yaml:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: Get this description
  /readyz:
    get:
      operationId: getReadiness
      responses:
        "200":
          content:
            text/plain:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: Check that the database answers
  /schema.json:
    get:
      operationId: getSchema
      responses:
        "200":
          content:
            application/schema+json:
              schema:
                additionalProperties: {}
                type: object
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: Get the JSON Schema of specs, for an editor
  /v1/datasets:
    get:
      operationId: listDatasets
      parameters:
        - description: The size of a page.
          in: query
          name: limit
          schema:
            default: 50
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetPage"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List your datasets
    post:
      description: "The body is the file itself: delimited text or .xlsx, perhaps gzipped. A spec then names it as {dataset: ID}."
      operationId: uploadDataset
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
          description: Created
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Upload a table
  /v1/datasets/{id}:
    delete:
      description: The answer is 409 while an unfinished job refers to it.
      operationId: deleteDataset
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Delete a dataset
    get:
      operationId: getDataset
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/octet-stream:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Download a dataset as it was uploaded
  /v1/jobs:
    get:
      operationId: listJobs
      parameters:
        - description: Only jobs in any of these states.
          in: query
          name: state
          schema:
            items:
              enum:
                - queued
                - running
                - waiting
                - succeeded
                - failed
                - cancelled
              type: string
            type: array
        - description: Only jobs of any of these kinds.
          in: query
          name: kind
          schema:
            items:
              enum:
                - explore
                - design
                - emulate
                - simulate
              type: string
            type: array
        - description: Only jobs submitted at or after this time.
          in: query
          name: since
          schema:
            format: date-time
            type: string
        - description: Only jobs submitted before this time.
          in: query
          name: before
          schema:
            format: date-time
            type: string
        - description: The size of a page.
          in: query
          name: limit
          schema:
            default: 50
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          in: query
          name: cursor
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List your jobs, the newest first
    post:
      description: The spec may be JSON or YAML, whatever the Content-Type. The job is on disk before the answer comes.
      operationId: submitJob
      parameters:
        - description: Which jobs get a worker first. The default is normal.
          in: query
          name: priority
          schema:
            enum:
              - high
              - normal
              - low
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
        - description: Repeating a request with the same key returns the first one's job.
          in: header
          name: Idempotency-Key
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Spec"
          application/yaml:
            schema:
              $ref: "#/components/schemas/Spec"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: Accepted
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Submit a job
  /v1/jobs/{id}:
    delete:
      description: A running job is stopped. The answer is 409 while an unfinished job refers to this one.
      operationId: deleteJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Delete a job and its files
    get:
      operationId: getJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's state and progress
  /v1/jobs/{id}/cancel:
    post:
      description: A job that has already ended stays as it is.
      operationId: cancelJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Holds the answer until the job ends, but no longer than this, such as 30s.
          in: query
          name: wait
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Stop a job, keeping its best result so far
  /v1/jobs/{id}/events:
    get:
      description: The data of each event is the job's whole status. The stream ends after the job does.
      operationId: followJob
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            text/event-stream:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Follow a job as server-sent events
  /v1/jobs/{id}/files:
    get:
      operationId: listFiles
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FileList"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: List a job's files
  /v1/jobs/{id}/files/{name}:
    get:
      operationId: getFile
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            "*/*":
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Download one of a job's files
  /v1/jobs/{id}/predict:
    post:
      description: The answer has the inputs and, for each output y, the columns y, y_sd, y_lower and y_upper (95%).
      operationId: predict
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
        - description: Adds dy/dx for each continuous input x.
          in: query
          name: gradient
          schema:
            type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
          text/csv:
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  additionalProperties: {}
                  type: object
                type:
                  - array
                  - "null"
            text/csv:
              schema:
                type: string
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Predict at a table of points, with a job's emulator
  /v1/jobs/{id}/result:
    get:
      description: The answer is 409 if the job has not ended, or ended with no result.
      operationId: getResult
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/DesignResult"
                  - $ref: "#/components/schemas/EmulateResult"
                  - $ref: "#/components/schemas/SimulateResult"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's result.json
  /v1/jobs/{id}/spec:
    get:
      operationId: getSpec
      parameters:
        - in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Spec"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      security:
        - token: []
        - {}
      summary: Get a job's spec, with its defaults filled in
  /v1/models:
    get:
      operationId: listModels
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelList"
          description: OK
        default:
          $ref: "#/components/responses/Problem"
      summary: List the bundled models, with their text
