info:
  description: A real inference server around a model small enough to read. A body is read as JSON whatever its Content-Type, an empty one is `{}`, and `null` means unset. Logs are natural. The log of zero is `null` in the native API and -9999 in the OpenAI API.
  title: nextword
  version: 0.1.0
security:
- {}
- apiKey: []
paths:
  /generate:
    post:
      tags:
      - Generate and score
      operationId: generate_text
      summary: Continue a prompt, one token at a time.
      description: A stream has one event for each token (`token`, `text`, `logprob`, a null `finish_reason`, and `trace` if asked), then one with the whole reply.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateRequest'
            examples:
              seeded:
                value:
                  seed: 0
              traced:
                value:
                  prompt: the cat
                  seed: 2
                  trace: true
              inline:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
                  seed: 0
  /score:
    post:
      tags:
      - Generate and score
      operationId: score_text
      summary: Say how likely the model was to write a text, token by token.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScoreReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScoreRequest'
            examples:
              one:
                value:
                  text: the cat
              several:
                value:
                  texts:
                  - the cat
                  - a dog
  /stages/tokenize:
    post:
      tags:
      - The four stages
      operationId: tokenize_stage
      summary: 1. Turn a prompt into a context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ContextReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeStageRequest'
            examples:
              a:
                value:
                  prompt: the
  /stages/distribution:
    post:
      tags:
      - The four stages
      operationId: distribution_stage
      summary: 2. Give the distribution of what may follow a context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DistributionReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DistributionRequest'
            examples:
              the:
                value:
                  context:
                  - <s>
                  - the
  /stages/decode:
    post:
      tags:
      - The four stages
      operationId: decode_stage
      summary: 3. Take the first token whose running sum exceeds the draw.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecodeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DecodeRequest'
            examples:
              dog:
                value:
                  distribution:
                  - - cat
                    - 0.5
                  - - dog
                    - 0.3
                  - - mat
                    - 0.1
                  - - rug
                    - 0.1
                  u: 0.62
  /stages/append:
    post:
      tags:
      - The four stages
      operationId: append_stage
      summary: 4. Add a token to the context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AppendReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AppendRequest'
            examples:
              dog:
                value:
                  context:
                  - <s>
                  - the
                  token: dog
  /models:
    get:
      tags:
      - Models
      operationId: list_models
      summary: List the models in the server's folders.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelsReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}:
    get:
      tags:
      - Models
      operationId: show_model
      summary: Give one model's facts, and its rows if it is a table.
      description: A row that has a word made of digits comes as pairs, which keep their order in JavaScript.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReply'
        default:
          $ref: '#/components/responses/Error'
  /validate:
    post:
      tags:
      - Models
      operationId: validate
      summary: Report every fault of a table or a named model. The status is 200 either way.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidateReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ValidateRequest'
            examples:
              sound:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
              short:
                value:
                  table:
                    <s>:
                      </s>: 0.9
  /train:
    post:
      tags:
      - Models
      operationId: train
      summary: Count a text into an unsmoothed bigram table. Nothing is stored.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainRequest'
            examples:
              two sentences:
                value:
                  text: The cat sat. The dog sat down.
  /analyze:
    post:
      tags:
      - Models
      operationId: analyze_table
      summary: Work out exactly how long a table's texts are, and compare with seeded runs.
      description: Lengths are in words, without `</s>`. Only `cap_probability` and `capped` apply the cap.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AnalyzeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnalyzeRequest'
            examples:
              toy:
                value:
                  max_tokens: 20
              inline:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
                  runs: 100
  /v1/models:
    get:
      tags:
      - OpenAI
      operationId: list_openai_models
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/v1/models:
    get:
      tags:
      - Under a model's URL
      operationId: list_openai_models_for_model
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
  /v1/models/{id}:
    get:
      tags:
      - OpenAI
      operationId: show_openai_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/v1/models/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: show_openai_model_for_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
  /v1/completions:
    post:
      tags:
      - OpenAI
      operationId: create_completion
      summary: Continue one prompt or a batch of them.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /models/{name}/v1/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_completion_for_model
      summary: Continue one prompt or a batch of them.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /v1/chat/completions:
    post:
      tags:
      - OpenAI
      operationId: create_chat_completion
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /models/{name}/v1/chat/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_chat_completion_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /v1/responses:
    post:
      tags:
      - OpenAI
      operationId: create_response
      summary: 'Answer as chat does, in the Responses format. Nothing is stored: send the whole history.'
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/v1/responses:
    post:
      tags:
      - Under a model's URL
      operationId: create_response_for_model
      summary: 'Answer as chat does, in the Responses format. Nothing is stored: send the whole history.'
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /tokenize:
    post:
      tags:
      - vLLM
      operationId: tokenize
      summary: Turn text into token ids.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  prompt: the cat
  /models/{name}/tokenize:
    post:
      tags:
      - Under a model's URL
      operationId: tokenize_for_model
      summary: Turn text into token ids.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  prompt: the cat
  /detokenize:
    post:
      tags:
      - vLLM
      operationId: detokenize
      summary: Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DetokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DetokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  tokens:
                  - 3
                  - 5
  /models/{name}/detokenize:
    post:
      tags:
      - Under a model's URL
      operationId: detokenize_for_model
      summary: Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DetokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DetokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  tokens:
                  - 3
                  - 5
  /models/{name}/tokenizer_info:
    get:
      tags:
      - Under a model's URL
      operationId: tokenizer_info_for_model
      summary: Name the special tokens.
      description: This exists only under a model's URL. lm-eval names no model when it tokenizes, so at the root it could score one model with another's ids.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizerInfoReply'
        default:
          $ref: '#/components/responses/Error'
  /health:
    get:
      tags:
      - Operation
      operationId: health
      summary: Say that the server, or the model in the URL, is ready. No API key is needed.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/health:
    get:
      tags:
      - Under a model's URL
      operationId: health_for_model
      summary: Say that the server, or the model in the URL, is ready. No API key is needed.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthReply'
        default:
          $ref: '#/components/responses/Error'
  /metrics:
    get:
      tags:
      - Operation
      operationId: metrics
      summary: Give Prometheus metrics under vLLM's names, summed over this server's workers.
      responses:
        '200':
          description: Success.
          content:
            text/plain: {}
        default:
          $ref: '#/components/responses/Error'
  /openapi.yaml:
    get:
      tags:
      - Operation
      operationId: openapi
      summary: Give this document.
      responses:
        '200':
          description: Success.
          content:
            application/yaml: {}
        default:
          $ref: '#/components/responses/Error'
  /testing/scenario:
    put:
      tags:
      - Only with --testing
      operationId: set_scenario
      summary: Lay a scenario over the one that the server started with, and start its counts again.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DoneReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
            examples:
              ping:
                value:
                  scenario:
                    rules:
                    - match:
                        contains: ping
                      reply: pong
  /testing/requests:
    get:
      tags:
      - Only with --testing
      operationId: list_requests
      summary: List the latest requests, without their keys.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RequestsReply'
        default:
          $ref: '#/components/responses/Error'
  /testing:
    delete:
      tags:
      - Only with --testing
      operationId: reset
      summary: Go back to the scenario that the server started with, and forget all requests.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DoneReply'
        default:
          $ref: '#/components/responses/Error'
openapi: 3.1.0
components:
  schemas:
    Error:
      type: object
      properties:
        message:
          type: string
          description: What to change.
        type:
          type: string
        code:
          type: string
        param:
          type:
          - string
          - 'null'
        details:
          type: array
          description: Each finding, if several.
          items:
            type: object
            additionalProperties: {}
      required:
      - code
      - message
      - param
      - type
      additionalProperties: true
    ErrorReply:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Error'
      required:
      - error
      additionalProperties: true
    GenerateRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: The text to continue.
        messages:
          description: A conversation to answer, in place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - user
                  - assistant
                content:
                  type: string
              required:
              - role
              - content
            minItems: 1
          - type: 'null'
        max_tokens:
          type:
          - integer
          - 'null'
          default: 20
          minimum: 0
          description: The most steps to take.
        decoding:
          type:
          - string
          - 'null'
          default: sample
          enum:
          - sample
          - greedy
          - 
          description: Draw a token, or take the likeliest.
        trace:
          type:
          - boolean
          - 'null'
          default: false
          description: Show each step's distribution and draw.
      additionalProperties: false
    UsageReply:
      type: object
      properties:
        prompt_tokens:
          type: integer
        completion_tokens:
          type: integer
          description: Steps of the loop, so a drawn `</s>` counts.
        total_tokens:
          type: integer
      required:
      - completion_tokens
      - prompt_tokens
      - total_tokens
      additionalProperties: true
    Step:
      type: object
      properties:
        step:
          type: integer
          description: Counted from 0.
        context:
          type: array
          description: What the model looked at.
          items:
            type: string
        distribution:
          type: array
          items:
            type: array
            description: A token and its probability.
            items:
              type:
              - string
              - number
            minItems: 2
            maxItems: 2
          description: In ruler order, the model's 20 likeliest tokens and the chosen one.
        slices:
          type: array
          items:
            type: array
            items:
              type:
              - string
              - number
          description: "[token, start, end] for each of those that could be drawn, after every filter. `u` lies in the chosen token's."
        u:
          type:
          - number
          - 'null'
          description: The draw; null for scripted text.
        token:
          type: string
        logprob:
          type:
          - number
          - 'null'
      required:
      - context
      - distribution
      - logprob
      - slices
      - step
      - token
      - u
      additionalProperties: true
    GenerateReply:
      type: object
      properties:
        model:
          type: string
        text:
          type: string
          description: The continuation, with the space that joins it to the prompt.
        tokens:
          type: array
          description: One for each step, a drawn `</s>` included.
          items:
            type: string
        token_ids:
          type: array
          items:
            type: integer
        logprobs:
          type: array
          description: The model's own, before any filter.
          items:
            type:
            - number
            - 'null'
        logprob:
          type:
          - number
          - 'null'
          description: Their sum.
        finish_reason:
          type: string
          enum:
          - stop
          - length
        seed:
          type: integer
          description: Send it again to get the same text.
        usage:
          $ref: '#/components/schemas/UsageReply'
        trace:
          type: array
          items:
            $ref: '#/components/schemas/Step'
      required:
      - finish_reason
      - logprob
      - logprobs
      - model
      - seed
      - text
      - token_ids
      - tokens
      - usage
      additionalProperties: true
    ScoreRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        tokens:
          description: Tokens to score exactly as given, in place of `text`.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        texts:
          description: Several texts, in place of `text`.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: Context, which is not scored.
        eos:
          type:
          - boolean
          - 'null'
          default: true
          description: Score the `</s>` that closes the text.
        text:
          type:
          - string
          - 'null'
          description: The text to score.
      additionalProperties: false
    Impossible:
      type: object
      properties:
        step:
          type: integer
        context:
          type: array
          items:
            type: string
        token:
          type: string
        message:
          type: string
          description: Why, and what would help.
      required:
      - context
      - message
      - step
      - token
      additionalProperties: true
    Score:
      type: object
      properties:
        logprob:
          type:
          - number
          - 'null'
          description: Null is the log of zero.
        perplexity:
          type:
          - number
          - 'null'
          description: Over all tokens, `</s>` included.
        perplexity_without_unknown:
          type:
          - number
          - 'null'
        bits_per_token:
          type:
          - number
          - 'null'
        token_count:
          type: integer
        unknown_count:
          type: integer
        tokens:
          type: array
          items:
            type: string
        logprobs:
          type: array
          items:
            type:
            - number
            - 'null'
        probability:
          type: number
          description: Rounds to 0 for a long text.
        unknown:
          type: array
          description: The words outside the vocabulary.
          items:
            type: string
        impossible:
          description: The first step of probability 0.
          anyOf:
          - $ref: '#/components/schemas/Impossible'
          - type: 'null'
      required:
      - bits_per_token
      - logprob
      - perplexity
      - perplexity_without_unknown
      - token_count
      - unknown_count
      additionalProperties: true
    ScoreReply:
      type: object
      properties:
        logprob:
          type:
          - number
          - 'null'
          description: Null is the log of zero.
        perplexity:
          type:
          - number
          - 'null'
          description: Over all tokens, `</s>` included.
        perplexity_without_unknown:
          type:
          - number
          - 'null'
        bits_per_token:
          type:
          - number
          - 'null'
        token_count:
          type: integer
        unknown_count:
          type: integer
        tokens:
          type: array
          items:
            type: string
        logprobs:
          type: array
          items:
            type:
            - number
            - 'null'
        probability:
          type: number
          description: Rounds to 0 for a long text.
        unknown:
          type: array
          description: The words outside the vocabulary.
          items:
            type: string
        impossible:
          description: The first step of probability 0.
          anyOf:
          - $ref: '#/components/schemas/Impossible'
          - type: 'null'
        model:
          type: string
        results:
          type: array
          description: For `texts`; the rest is pooled.
          items:
            $ref: '#/components/schemas/Score'
      required:
      - bits_per_token
      - logprob
      - model
      - perplexity
      - perplexity_without_unknown
      - token_count
      - unknown_count
      additionalProperties: true
    TokenizeStageRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
      additionalProperties: false
    ContextReply:
      type: object
      properties:
        context:
          type: array
          description: Tokens. A sentence model's start with `<s>`.
          items:
            type: string
      required:
      - context
      additionalProperties: true
    DistributionRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        context:
          description: The tokens so far, as stage 1 gives them.
          anyOf:
          - type: array
            items:
              type: string
        top:
          type:
          - integer
          - 'null'
          minimum: 1
          description: Give only this many, the likeliest first.
      required:
      - context
      additionalProperties: false
    DistributionReply:
      type: object
      properties:
        distribution:
          type: array
          items:
            type: array
            description: A token and its probability.
            items:
              type:
              - string
              - number
            minItems: 2
            maxItems: 2
          description: '[token, probability] pairs, in ruler order.'
        context:
          type: array
          description: The part of the context that the model looked at.
          items:
            type: string
        logits:
          type: array
          items:
            type: array
            description: A token and its probability.
            items:
              type:
              - string
              - number
            minItems: 2
            maxItems: 2
          description: '[token, logit] pairs, from a network.'
        withheld:
          type: number
          description: The model's probability of what is never drawn, such as `<unk>`. The rest is rescaled to sum to 1.
      required:
      - context
      - distribution
      - withheld
      additionalProperties: true
    DecodeRequest:
      type: object
      properties:
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        distribution:
          description: A row, as pairs or as an object.
          anyOf:
          - anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                description: A token and its probability.
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          - type: 'null'
        logits:
          description: '[token, logit] pairs, in place of `distribution`.'
          anyOf:
          - anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                description: A token and its probability.
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          - type: 'null'
        u:
          description: The draw. Greedy decoding needs none.
          anyOf:
          - type: number
            minimum: 0
            exclusiveMaximum: 1
          - type: 'null'
        decoding:
          type:
          - string
          - 'null'
          default: sample
          enum:
          - sample
          - greedy
          - 
          description: Draw a token, or take the likeliest.
      additionalProperties: false
    DecodeReply:
      type: object
      properties:
        token:
          type: string
        logprob:
          type: number
          description: In the distribution as it was sent.
        ruler:
          type: array
          items:
            type: array
            description: A token and its probability.
            items:
              type:
              - string
              - number
            minItems: 2
            maxItems: 2
          description: The tokens that the filters kept, and their shares.
      required:
      - logprob
      - ruler
      - token
      additionalProperties: true
    AppendRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        context:
          description: The tokens so far.
          anyOf:
          - type: array
            items:
              type: string
        token:
          type: string
      required:
      - context
      - token
      additionalProperties: false
    AppendReply:
      type: object
      properties:
        context:
          type: array
          description: Tokens. A sentence model's start with `<s>`.
          items:
            type: string
        done:
          type: boolean
          description: Whether it was one of the model's stop tokens, such as `</s>`.
      required:
      - context
      - done
      additionalProperties: true
    Finding:
      type: object
      properties:
        code:
          type: string
        row:
          type:
          - string
          - 'null'
        message:
          type: string
          description: What is wrong, and what to change.
      required:
      - code
      - message
      - row
      additionalProperties: true
    ModelFacts:
      type: object
      properties:
        name:
          type: string
        status:
          type: string
          enum:
          - ready
          - loading
          - invalid
        kind:
          type: string
          enum:
          - table
          - ngram
        order:
          type: integer
        tokenizer:
          type: string
        smoothing:
          type: string
        vocabulary_size:
          type: integer
          description: Words, not counting the markers.
        ngrams:
          type: array
          description: How many are listed of each order.
          items:
            type: integer
        errors:
          type: array
          description: Why it is invalid.
          items:
            $ref: '#/components/schemas/Finding'
      required:
      - name
      - status
      additionalProperties: true
    ModelsReply:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelFacts'
      required:
      - models
      additionalProperties: true
    ModelReply:
      type: object
      properties:
        name:
          type: string
        status:
          type: string
          enum:
          - ready
          - loading
          - invalid
        kind:
          type: string
          enum:
          - table
          - ngram
        order:
          type: integer
        tokenizer:
          type: string
        smoothing:
          type: string
        vocabulary_size:
          type: integer
          description: Words, not counting the markers.
        ngrams:
          type: array
          description: How many are listed of each order.
          items:
            type: integer
        errors:
          type: array
          description: Why it is invalid.
          items:
            $ref: '#/components/schemas/Finding'
        table:
          type: object
          properties:
            <tokenizer>:
              type: string
          additionalProperties:
            anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                description: A token and its probability.
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          description: Its rows, if it is a table.
      required:
      - name
      - status
      additionalProperties: true
    ValidateRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
      additionalProperties: false
    ValidateReply:
      type: object
      properties:
        valid:
          type: boolean
        errors:
          type: array
          description: Any of these stops the table from being sampled.
          items:
            $ref: '#/components/schemas/Finding'
        warnings:
          type: array
          description: Looked for once there are no errors.
          items:
            $ref: '#/components/schemas/Finding'
      required:
      - errors
      - valid
      - warnings
      additionalProperties: true
    TrainRequest:
      type: object
      properties:
        tokenizer:
          type:
          - string
          - 'null'
          enum:
          - words
          - lines
          - whitespace
          - characters
          - 
          description: How to cut the text. The default is `words`, or `lines` for a list.
        text:
          type: string
          description: A paragraph or more.
      required:
      - text
      additionalProperties: false
    TrainReply:
      type: object
      properties:
        table:
          type: object
          properties:
            <tokenizer>:
              type: string
          additionalProperties:
            anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                description: A token and its probability.
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          description: Send it as `table` to any route that takes one.
      required:
      - table
      additionalProperties: true
    AnalyzeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  description: A token and its probability.
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: 'null'
        max_tokens:
          type:
          - integer
          - 'null'
          default: 20
          minimum: 0
          description: The cap to ask about.
        runs:
          type:
          - integer
          - 'null'
          default: 1000
          minimum: 0
          maximum: 10000
          description: How many seeds to run, from 0.
      additionalProperties: false
    Greedy:
      type: object
      properties:
        stops:
          type: boolean
        cycle:
          type: array
          description: The words that it repeats for ever; empty if it stops.
          items:
            type: string
        words:
          type: array
          description: Each word that it writes, once, in order.
          items:
            type: string
      required:
      - cycle
      - stops
      - words
      additionalProperties: true
    Sampled:
      type: object
      properties:
        runs:
          type: integer
        median:
          type:
          - number
          - 'null'
          description: Of the finished runs, like `mean` and `max`.
        mean:
          type:
          - number
          - 'null'
        max:
          type:
          - integer
          - 'null'
        capped:
          type: integer
          description: Runs that `max_tokens` would cut short.
        unfinished:
          type: integer
          description: Runs longer than both 500 words and `max_tokens`.
        histogram:
          type: array
          description: Entry n counts the finished runs of n words.
          items:
            type: integer
      required:
      - capped
      - histogram
      - max
      - mean
      - median
      - runs
      - unfinished
      additionalProperties: true
    AnalyzeReply:
      type: object
      properties:
        model:
          type: string
        greedy:
          $ref: '#/components/schemas/Greedy'
        stops:
          type: string
          enum:
          - always
          - sometimes
          - never
          description: Whether sampling does.
        stop_probability:
          type: number
          description: The chance that a run without a cap ever stops.
        expected_length:
          type:
          - number
          - 'null'
          description: Null if infinite, or past a float.
        expected_length_if_stops:
          type:
          - number
          - 'null'
          description: Of the runs that do stop.
        cap_probability:
          type: number
          description: The chance that /generate finishes with `length`.
        length_distribution:
          type: array
          description: Entry n is the chance of exactly n words.
          items:
            type: number
        longer_probability:
          type: number
          description: The rest, with the runs that never stop.
        sampled:
          $ref: '#/components/schemas/Sampled'
      required:
      - cap_probability
      - expected_length
      - expected_length_if_stops
      - greedy
      - length_distribution
      - longer_probability
      - model
      - sampled
      - stop_probability
      - stops
      additionalProperties: true
    ModelCard:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
          description: When its file was last changed.
        owned_by:
          type: string
        root:
          type: string
          description: The model behind this name.
        max_model_len:
          type: integer
          description: The most tokens in a prompt.
      required:
      - created
      - id
      - max_model_len
      - object
      - owned_by
      - root
      additionalProperties: true
    ModelListReply:
      type: object
      properties:
        object:
          type: string
        data:
          type: array
          items:
            $ref: '#/components/schemas/ModelCard'
      required:
      - data
      - object
      additionalProperties: true
    CompletionRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        prompt:
          description: Text or token ids, or a batch of either.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: array
            items:
              type: integer
              minimum: 0
          - type: array
            items:
              type: array
              items:
                type: integer
                minimum: 0
          - type: 'null'
        n:
          type:
          - integer
          - 'null'
          default: 1
          minimum: 1
          description: How many choices; choice i uses the seed plus i.
        echo:
          type:
          - boolean
          - 'null'
          default: false
          description: Put the prompt, and its log-probabilities, in front.
        logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Give log-probabilities, with this many alternatives.
      additionalProperties: true
    TextChoice:
      type: object
      properties:
        index:
          type: integer
        text:
          type: string
        logprobs:
          type:
          - object
          - 'null'
          description: '`tokens`, `token_logprobs`, `top_logprobs`, `text_offset`.'
          additionalProperties: {}
        finish_reason:
          type: string
          enum:
          - stop
          - length
      required:
      - finish_reason
      - index
      - logprobs
      - text
      additionalProperties: true
    CompletionReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
        model:
          type: string
        seed:
          type: integer
          description: Send it again to get the same choices.
        usage:
          $ref: '#/components/schemas/UsageReply'
        choices:
          type: array
          items:
            $ref: '#/components/schemas/TextChoice'
      required:
      - choices
      - created
      - id
      - model
      - object
      - seed
      - usage
      additionalProperties: true
    ChatRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        tools:
          description: Functions to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "\"auto\", the default, calls one tool unless the last message is a tool's result."
          anyOf:
          - enum:
            - none
            - auto
            - required
          - type: object
          - type: 'null'
        messages:
          description: A model that cannot read them has them fix its draws, with the seed.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - developer
                  - user
                  - assistant
                  - tool
                  - function
                content:
                  anyOf:
                  - type:
                    - string
                    - 'null'
                  - type: array
                    items:
                      type: object
              required:
              - role
            minItems: 1
        n:
          type:
          - integer
          - 'null'
          default: 1
          minimum: 1
          description: How many choices; choice i uses the seed plus i.
        logprobs:
          type:
          - boolean
          - 'null'
          default: false
          description: Give each token's log-probability.
        top_logprobs:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          maximum: 20
          description: And this many alternatives.
        response_format:
          description: '`text`, `json_object` or `json_schema`.'
          anyOf:
          - type: object
          - type: 'null'
      required:
      - messages
      additionalProperties: true
    ChatMessage:
      type: object
      properties:
        role:
          type: string
        content:
          type:
          - string
          - 'null'
        refusal:
          type:
          - string
          - 'null'
        tool_calls:
          type: array
          items:
            type: object
            additionalProperties: {}
      required:
      - content
      - refusal
      - role
      additionalProperties: true
    ChatChoice:
      type: object
      properties:
        index:
          type: integer
        message:
          $ref: '#/components/schemas/ChatMessage'
        logprobs:
          type:
          - object
          - 'null'
          description: '`content` has an entry for each token.'
          additionalProperties: {}
        finish_reason:
          type: string
          enum:
          - stop
          - length
          - tool_calls
      required:
      - finish_reason
      - index
      - logprobs
      - message
      additionalProperties: true
    ChatReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
        model:
          type: string
        seed:
          type: integer
          description: Send it again to get the same choices.
        usage:
          $ref: '#/components/schemas/UsageReply'
        choices:
          type: array
          items:
            $ref: '#/components/schemas/ChatChoice'
      required:
      - choices
      - created
      - id
      - model
      - object
      - seed
      - usage
      additionalProperties: true
    ResponseRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        tools:
          description: Functions to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "\"auto\", the default, calls one tool unless the last message is a tool's result."
          anyOf:
          - enum:
            - none
            - auto
            - required
          - type: object
          - type: 'null'
        input:
          description: A user's message, or a list of messages, function calls and their outputs.
          anyOf:
          - type: string
          - type: array
            items:
              type: object
        instructions:
          type:
          - string
          - 'null'
          description: A system message.
        include:
          description: '`message.output_text.logprobs` gives log-probabilities.'
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        top_logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Give them, with this many alternatives.
        text:
          description: '`format`: `text`, `json_object` or `json_schema`.'
          anyOf:
          - type: object
          - type: 'null'
      required:
      - input
      additionalProperties: true
    ResponseReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created_at:
          type: integer
        model:
          type: string
        status:
          type: string
          enum:
          - completed
          - incomplete
        output:
          type: array
          description: One `message` or one `function_call`.
          items:
            type: object
            additionalProperties: {}
        usage:
          type: object
          description: '`input_tokens`, `output_tokens` and `total_tokens`.'
          additionalProperties: {}
        seed:
          type: integer
          description: Send it again to get the same output.
      required:
      - created_at
      - id
      - model
      - object
      - output
      - seed
      - status
      - usage
      additionalProperties: true
    TokenizeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        prompt:
          type:
          - string
          - 'null'
          description: The text to split.
        messages:
          description: In place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - developer
                  - user
                  - assistant
                  - tool
                  - function
                content:
                  anyOf:
                  - type:
                    - string
                    - 'null'
                  - type: array
                    items:
                      type: object
              required:
              - role
          - type: 'null'
        return_token_strs:
          type:
          - boolean
          - 'null'
          default: false
          description: Also give the tokens as strings.
      additionalProperties: true
    TokenizeReply:
      type: object
      properties:
        tokens:
          type: array
          description: No `<s>` is added. An unknown word is 0, which is `<unk>`.
          items:
            type: integer
        count:
          type: integer
        max_model_len:
          type: integer
        token_strs:
          type:
          - array
          - 'null'
          items:
            type: string
      required:
      - count
      - max_model_len
      - token_strs
      - tokens
      additionalProperties: true
    DetokenizeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        tokens:
          anyOf:
          - type: array
            items:
              type: integer
              minimum: 0
      required:
      - tokens
      additionalProperties: true
    DetokenizeReply:
      type: object
      properties:
        prompt:
          type: string
      required:
      - prompt
      additionalProperties: true
    TokenizerInfoReply:
      type: object
      properties:
        tokenizer_class:
          type: string
        bos_token:
          type: string
        eos_token:
          type: string
        unk_token:
          type: string
        vocab_size:
          type: integer
      required:
      - bos_token
      - eos_token
      - tokenizer_class
      - unk_token
      - vocab_size
      additionalProperties: true
    HealthReply:
      type: object
      properties:
        status:
          default: ok
        version:
          type: string
      required:
      - status
      - version
      additionalProperties: true
    ScenarioRequest:
      type: object
      properties:
        scenario:
          description: The keys of a scenario file.
          anyOf:
          - type: object
      required:
      - scenario
      additionalProperties: false
    DoneReply:
      type: object
      properties: {}
      additionalProperties: true
    RequestsReply:
      type: object
      properties:
        requests:
          type: array
          description: 'Oldest first: `method`, `path`, `headers`, `body`, `status`.'
          items:
            type: object
            additionalProperties: {}
        dropped:
          type: integer
          description: Older ones not kept.
      required:
      - dropped
      - requests
      additionalProperties: true
  responses:
    Error:
      description: A refusal.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/ErrorReply'
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
